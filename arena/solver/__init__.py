"""Perfect play in Numba, and its book. Importing this package loads neither NumPy nor Numba."""
