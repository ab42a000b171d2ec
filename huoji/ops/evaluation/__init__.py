"""Measures the bot: search, intents and whole dialogues."""
