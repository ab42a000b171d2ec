"""The SQL that belongs to the whole shop, and to no one of its parts."""
