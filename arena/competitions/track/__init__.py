"""A track rates a network's checkpoints on the ladder's fixed scale."""
