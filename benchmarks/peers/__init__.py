"""The peers' side of the comparisons. Scripts that are timed whole import nothing from here."""
