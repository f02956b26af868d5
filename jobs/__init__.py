"""webmill's MapReduce jobs, one a file, found through the entry points webmill.jobs."""
