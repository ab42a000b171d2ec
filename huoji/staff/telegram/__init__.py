"""The staff group on Telegram. Imported only when the shop has a Telegram bot."""
