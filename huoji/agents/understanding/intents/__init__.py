"""What a message asks for, decided locally and learned from examples."""
