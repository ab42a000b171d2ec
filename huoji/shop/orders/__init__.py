"""The shop's orders, wherever they are kept."""
