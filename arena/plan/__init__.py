"""What to play: settings, entrants, openings and schedules."""
