"""Change a plan before it is ranked: by feedback, by termsets or by categories."""
