"""Starting, talking to, measuring and ending an engine's processes."""
