"""Tables for knowledge."""
