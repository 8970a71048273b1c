"""The commands list and adopt."""
