"""Frontier policies that crawl only what is wanted."""
