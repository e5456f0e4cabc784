"""Perfect play in Numba, and its book. Importing this package loads neither NumPy nor Numba."""

SEARCH_MODULE = "arena.solver.search"
"""What `arena.solver.compiling.precompile` must be given for anything that solves."""
