"""The inner loops of the searches, in Numba. See `arena_engines.machine_code` for how they are loaded."""
