"""Stands before pandas, which Spark and pyarrow would load in many a process of the tests."""

raise ImportError("the tests run without pandas")
