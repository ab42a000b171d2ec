"""Tables for staff."""
