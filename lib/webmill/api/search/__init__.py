"""Search a collection, get help with a query, and score the rankings."""
