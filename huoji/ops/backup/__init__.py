"""Backs a shop up to one file and restores it, on either database."""
