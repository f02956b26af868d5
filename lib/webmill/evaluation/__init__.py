"""Score rankings against judgements."""
