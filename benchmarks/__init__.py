"""Compare webmill with its peers: `python -m benchmarks [NAME...]`."""
