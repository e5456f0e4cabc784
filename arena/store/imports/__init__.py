"""Results in files: our own exports, and what other tools and people write."""
