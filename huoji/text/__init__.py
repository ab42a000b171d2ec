"""Normalising, masking and translating text."""
