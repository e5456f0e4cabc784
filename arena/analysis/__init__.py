"""Working out what stored games show: standings, caveats, breakdowns, grades and training data."""
