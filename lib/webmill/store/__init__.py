"""Parquet parts and the snapshots that list them. It knows no particular table."""
