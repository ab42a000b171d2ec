"""Order files: reading them, and bringing them into the database."""
