"""The program: reads settings, builds the objects and runs them."""
