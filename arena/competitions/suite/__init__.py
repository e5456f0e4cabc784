"""A suite sets engines positions whose right moves are known."""
