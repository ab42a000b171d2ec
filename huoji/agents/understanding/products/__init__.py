"""Reads what a buyer asks about the shop's goods: which product, which variant, and what of it."""
