"""The chat page at /chat, and the bubble that shows it on the shop's own site."""
