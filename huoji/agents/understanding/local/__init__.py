"""Reads a message with the local classifier, when there is no model or the model fails."""

from huoji.agents.understanding.local.reader import LocalReader

__all__ = ["LocalReader"]
