"""The SQL behind memory: transcript lines, profile notes, and their erasure."""
