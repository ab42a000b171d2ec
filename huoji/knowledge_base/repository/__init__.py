"""All of the knowledge base's SQL."""
