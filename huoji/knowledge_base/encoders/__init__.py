"""Texts become vectors, on this machine or at an endpoint."""

from huoji.knowledge_base.encoders.base import Encoder, EncoderUnavailable, Vectors
from huoji.knowledge_base.encoders.local import DEFAULT_MODEL, load_local_encoder

__all__ = ["DEFAULT_MODEL", "Encoder", "EncoderUnavailable", "Vectors", "load_local_encoder"]
