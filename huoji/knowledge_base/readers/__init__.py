"""A shop's documents into passages. Reading blocks: call it in a thread."""

from huoji.knowledge_base.readers.documents import MAX_BYTES, SUFFIXES, read_document

__all__ = ["MAX_BYTES", "SUFFIXES", "read_document"]
