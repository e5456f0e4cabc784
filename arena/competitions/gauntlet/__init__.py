"""A gauntlet plays one engine against each of the others."""
