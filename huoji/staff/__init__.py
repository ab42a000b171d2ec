"""Staff on their phones: the Telegram group, notices and alerts."""
