"""A marking plays each person's bot against fixed opponents, and turns its scores into a mark."""
