"""Opens the database, the search and the models that a shop's settings name."""
