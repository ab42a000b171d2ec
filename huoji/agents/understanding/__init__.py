"""Reads a message as commands. Nothing here changes anything."""
