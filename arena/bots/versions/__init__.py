"""This package tells one version of a bot from another, and keeps copies of their files."""
