"""This package reads runs that earlier releases stored. No other code knows of their formats."""
