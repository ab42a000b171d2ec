"""Reading a shop's files, however they were saved. Everything here blocks: call it in a thread."""

from huoji.files.content import UnreadableFile, check_size, decode_text

__all__ = ["UnreadableFile", "check_size", "decode_text"]
