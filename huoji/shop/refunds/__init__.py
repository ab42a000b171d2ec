"""Refunds: the rules, the ledger, and what customers and staff may do to it."""
