"""Games at rest: the database of a run, and the files that it is exported to."""
