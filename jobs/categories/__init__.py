"""Jobs that sort pages into categories."""
