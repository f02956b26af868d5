"""Run or forget, and get a signal at a chosen moment: doomed.py STORE KIND N DELAY SIGNAL [PATTERN]

The moment is DELAY seconds after the Nth event of a KIND: a finished "task", a change to a
"file", or the "rewrite" of a manifest.
The output says how many of each an unbroken command has.
"""

import json
import os
import sys
from collections import Counter
from threading import Timer

import webmill
from webmill import forget
from webmill.workers.pool import Pool

CHANGES = {"os.link", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.symlink"}
store, fatal_kind, fatal_count, delay, signal, *patterns = sys.argv[1:]
events = Counter()


def count(kind):
    events[kind] += 1
    if (kind, events[kind]) == (fatal_kind, int(fatal_count)):
        timer = Timer(float(delay), os.kill, (os.getpid(), int(signal)))
        timer.start() if float(delay) else timer.function(*timer.args)


def counting_map(pool, function, calls, real_map=Pool.map):
    for result in real_map(pool, function, calls):
        if result:
            count("task")
        yield result


def audit(event, arguments):
    if event in CHANGES:
        count("file")
    if event == "os.rename" and str(arguments[1]).endswith(".json"):
        count("rewrite")


Pool.map = counting_map
sys.addaudithook(audit)
if patterns:
    forget(patterns, store, workers=2)
else:
    webmill.run(store=store, workers=2)
print(json.dumps(events))
