"""The LaunchAgent that `lored service install` fills in."""
