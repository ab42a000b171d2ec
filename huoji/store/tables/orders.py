"""Tables for orders."""
