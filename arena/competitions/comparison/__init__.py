"""A comparison plays two engines until a sequential test says whether the new one is stronger."""
