"""The shapes that course submissions commonly have. `SIGNS` is the pattern by which each is recognised."""
