"""Write a stream of rows as one file."""
