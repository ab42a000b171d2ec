"""The record: the SQL database that holds everything Huoji must not lose."""
