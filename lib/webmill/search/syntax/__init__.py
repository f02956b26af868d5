"""From what was typed, through a tree, to a plan."""
