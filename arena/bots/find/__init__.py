"""This package decides what is a bot in the files, folders and archives that a user names."""
