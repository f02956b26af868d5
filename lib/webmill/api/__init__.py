"""The public Python interface, grouped as `webmill --help` groups the commands.

What builds or opens a store is here. The rest is in search, analyse, inspect and upkeep.
"""
