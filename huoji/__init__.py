"""Huoji (伙计): a customer-service bot that a small online shop runs itself."""
