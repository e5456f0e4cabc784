"""A sweep rates one engine at each value of a limit or an option."""
