"""Puts results into words, and checks the words of a model."""
