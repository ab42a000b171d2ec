"""Tables for memory."""
