"""From what a user names to an engine that is ready. `ready.ready` is the one way there."""
