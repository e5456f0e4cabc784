"""What stored games show."""
