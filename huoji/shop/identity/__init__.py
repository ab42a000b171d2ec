"""Who a visitor is, and which orders they may see."""
