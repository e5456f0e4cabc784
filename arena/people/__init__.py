"""This package reads a class's roster and downloads, matches work to people, and fills in the gradebook."""
