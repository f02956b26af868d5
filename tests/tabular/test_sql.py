import os
import signal
from threading import Timer

import pytest

from webmill.errors import WebmillError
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


def test_a_fault_far_into_a_result_is_not_taken_for_its_end(tmp_path):
    query = "select if(range < 900000, range, error('too far')) from range(1000000)"
    with pytest.raises(WebmillError, match="too far"):
        run_query(Folder(tmp_path), Snapshot(), query)
