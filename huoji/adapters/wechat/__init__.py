"""A WeChat Official Account."""
