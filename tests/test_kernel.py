"""Numba and pandas are loaded only when they are needed, and kernels are compiled only once."""

import os
import subprocess
import sys

KERNELS = """
from webmill.kernel import count_ones, inline, kernel, prefetch, unsigned

@inline
def ones(number):
    prefetch(number)
    return count_ones(unsigned(number))

@kernel
def twice_the_ones(number):
    return 2 * ones(number)
"""


def python(script, folder, **environment):
    command = [sys.executable, "-c", script]
    options = {"capture_output": True, "text": True, "check": False}
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, **options)
    assert done.returncode == 0, done.stderr
    return done


def test_a_kernel_is_compiled_once_and_again_if_its_cache_is_cut_short(tmp_path):
    (tmp_path / "kernels.py").write_text(KERNELS)
    script = "import sys, kernels; print('numba' in sys.modules, kernels.twice_the_ones(7))"

    def compiles():
        done = python(script, tmp_path)
        assert done.stdout.split() == ["False", "6"]
        return "Compiling" in done.stderr

    assert compiles()
    [index] = tmp_path.glob("__pycache__/*.nbi")
    index.write_bytes(index.read_bytes()[:40])
    assert compiles()
    assert not compiles()


def test_pandas_is_loaded_only_for_a_users_code(tmp_path):
    script = """
import sys
from webmill import plugins, startup
startup.hurry()
import pyarrow as pa
pa.array([1]), pa.table({"a": [1]}).group_by("a").aggregate([])
assert "pandas" not in sys.modules
theirs = plugins.run_source("job", "theirs.py", "import pandas; kinds = pandas.Categorical(['a'])")
assert pa.types.is_dictionary(pa.array(theirs.kinds).type)
assert pa.table({"a": [1]}).to_pandas().shape == (1, 1)
"""
    python(script, tmp_path, PYTHONPATH="")
