"""Look inside a store, and take its tables out."""
