"""The crawler: what to fetch next, and how to fetch it politely."""
