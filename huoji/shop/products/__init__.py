"""What the shop sells: the catalogue, stock, sizes, promotions and restock wishes."""
