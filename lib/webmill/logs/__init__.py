"""Mine query logs for related queries and concepts."""
