"""The SQL database, which holds everything Huoji must not lose."""
