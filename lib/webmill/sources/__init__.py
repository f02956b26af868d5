"""Local input: folders of files, and files of records."""
