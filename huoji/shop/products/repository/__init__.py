"""The SQL for products."""
