"""This package starts an engine's processes, talks to them, measures them and ends them."""
