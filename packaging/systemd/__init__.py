"""The systemd user unit that `lored service install` fills in."""
