"""Refereeing: one job in, one record out."""
