"""Query and describe Parquet tables, whatever they hold."""
