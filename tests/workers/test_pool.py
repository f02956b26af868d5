import os

import pytest

from webmill.workers import pool


@pytest.mark.parametrize(("quota", "cores"), [("150000", 2), ("max", 64), ("9000000", 64)])
def test_a_containers_quota_limits_the_workers(quota, cores, tmp_path, monkeypatch):
    (tmp_path / "cpu.max").write_text(f"{quota} 100000\n")
    monkeypatch.setattr(pool, "CPU_QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert pool.usable_cores() == cores
