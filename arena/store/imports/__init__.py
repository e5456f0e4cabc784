"""Importing results from files: the arena's own exports, and what other tools and people write."""
