"""Stands before pandas, which webmill does not need and pyarrow would load in every process."""

raise ImportError("the tests run without pandas")
