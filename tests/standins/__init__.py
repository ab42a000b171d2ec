"""Servers on loopback that behave, and refuse, as the real platforms do."""
