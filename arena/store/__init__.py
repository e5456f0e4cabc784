"""Storing games: the database of a run, and the files that games are exported to and imported from."""
