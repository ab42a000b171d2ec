"""Routes for machines: health, metrics and the shop's own systems."""
