"""Input that is not crawled: folders, web archives and files of records."""
