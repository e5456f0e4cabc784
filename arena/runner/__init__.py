"""Running tournaments. The only writer of games."""
