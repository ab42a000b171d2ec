"""Moves messages: the gateway, the inbox worker, the outbox sender and periodic tasks."""
