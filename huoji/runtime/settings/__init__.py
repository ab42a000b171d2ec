"""The settings of a running process: following changes, and making them from the console."""
