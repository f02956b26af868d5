import os
import signal
from threading import Timer

import pytest

from webmill.store.folder import Folder
from webmill.store.snapshot import Snapshot
from webmill.tabular.sql import run_query

ENDLESS = "select count(*) from range(1000000000000000) where hash(range) = 3"


def test_ctrl_c_ends_a_query(tmp_path):
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            run_query(Folder(tmp_path), Snapshot(), ENDLESS)
    finally:
        signal.signal(signal.SIGINT, earlier)
