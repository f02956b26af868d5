"""Sort pages into categories."""
