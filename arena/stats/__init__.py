"""Ratings and their intervals: arrays in, values out."""
