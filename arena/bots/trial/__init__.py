"""This package starts a bot before it plays, to learn its protocol and whether it works."""
