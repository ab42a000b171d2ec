"""Reads and loads whole tables, on either database."""
