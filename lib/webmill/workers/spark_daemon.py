"""Stands before PySpark's daemon on this machine, so that its workers are forked ready to work."""

import gc
import runpy
import sys
from importlib import import_module

from webmill import startup

if __name__ == "__main__":
    startup.hurry()
    # Spark puts an archive of PySpark first, which would be compiled anew at every start.
    sys.path.sort(key=lambda entry: entry.endswith((".zip", ".jar")))
    import_module("webmill.engine.runners.records")
    next(import_module("webmill.engine.runners.local").warm_up())
    gc.freeze()
    runpy.run_module("pyspark.daemon", run_name="__main__")
