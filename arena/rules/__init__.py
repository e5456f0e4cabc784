"""This package takes in a user's own game: it checks the rules, and keeps their file for later commands."""
