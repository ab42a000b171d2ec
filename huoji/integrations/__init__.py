"""Outside sources of orders and products: exported files, and a shop's own system."""
