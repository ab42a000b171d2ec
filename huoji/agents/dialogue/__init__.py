"""The dialogue engine: commands in, a stack of open flows, results out. It names no particular flow."""
