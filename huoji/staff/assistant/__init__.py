"""Answers for staff. Nothing that a customer sends is routed here."""
