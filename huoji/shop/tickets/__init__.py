"""Tickets: everything that waits for a person."""
