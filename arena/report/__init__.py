"""Showing results as text tables, charts, DataFrames and HTML pages."""
