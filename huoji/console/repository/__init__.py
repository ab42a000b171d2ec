"""The console's SQL."""
