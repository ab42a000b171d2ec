"""Tables for shop."""
