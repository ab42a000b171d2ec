"""What flows ask customers for."""
