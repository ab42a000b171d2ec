"""The staff assistant's SQL."""
