import ast
import json
import subprocess
import sys
from base64 import b64decode

import pyarrow as pa
import pytest

import webmill
from tests.engine.runners.support import WORD_COUNTS, count_words, probe, rows_of
from webmill import WebmillError

BOTH = pytest.mark.parametrize("how", ["inline", "local"])


@pytest.mark.parametrize("runner", ["local", "mrjob"])
def test_the_manuals_job_runs_by_its_entry_point(runner, example_name, tmp_path):
    assert count_words(example_name, tmp_path, runner=runner) == sorted(WORD_COUNTS.items())


def test_the_manuals_job_runs_in_a_store(example_file, tmp_path):
    (tmp_path / "notes.jsonl").write_text('{"id": "a", "text": "Oak ash oak"}\n')
    webmill.run(tmp_path / "notes.jsonl", tmp_path / "store", only=str(example_file))
    counts = webmill.open(tmp_path / "store").sql("select * from word_counts order by word")
    assert counts.to_pydict() == {"word": ["ash", "oak"], "count": [1, 2]}


def test_rows_pass_through_the_sort(example_file, tmp_path):
    kept = ["--cleanup=NONE", f"--local-tmp-dir={tmp_path}/mrjob"]
    settings = {"mrjob.runner": "local", "mrjob.options": kept}
    counts = count_words(example_file, tmp_path, settings, runner="mrjob", workers=2)
    assert counts == sorted(WORD_COUNTS.items())

    [sorted_input] = tmp_path.glob("mrjob/*/step/000/reducer/sorted-input")
    lines = [list(map(json.loads, line.split("\t"))) for line in sorted_input.open()]
    chunks = [b64decode(value[2]) for key, value in lines if key >= 0 and value[0] >= 0]
    shuffled = pa.concat_tables(pa.ipc.open_stream(chunk).read_all() for chunk in chunks)
    assert sum(shuffled["count"].to_pylist()) == sum(WORD_COUNTS.values())


def test_a_chunk_longer_than_a_line_arrives_whole(example_file, tmp_path):
    words = [f"{number:0100}" for number in range(30_000)]
    webmill.job(example_file, {"pages": pa.table({"text": words})}, tmp_path, runner="mrjob")
    assert rows_of(tmp_path / "word_counts") == [{"word": word, "count": 1} for word in words]


@BOTH
def test_what_a_job_prints_stays_out_of_the_records(how, tmp_path, capfd):
    body = "print('stray'); print('x', file=sys.stderr); os.system('echo child'); said = 'done'"
    assert probe(tmp_path, body, runner="mrjob", settings={"mrjob.runner": how}) == "done"
    assert capfd.readouterr().out == ""


def test_tasks_get_the_properties_but_never_speculate(tmp_path):
    conf = ["mapreduce.map.speculative=true", "mapreduce.job.queuename=search"]
    names = ["map_speculative", "reduce_speculative", "job_queuename"]
    body = f"said = [os.environ['mapreduce_' + name] for name in {names}]"
    said = probe(tmp_path, body, runner="mrjob", settings={"mrjob.conf": conf})
    assert ast.literal_eval(said) == ["false", "false", "search"]


def test_a_silent_task_sends_heartbeats(tmp_path):
    body = """
        log, give_up = os.readlink("/proc/self/fd/2"), time.time() + 30
        while "reporter:status:" not in (said := open(log).read()) and time.time() < give_up:
            time.sleep(0.01)
    """
    settings = {"mrjob.runner": "local", "mrjob.conf": ["mapreduce.task.timeout=500"]}
    assert "reporter:status:" in probe(tmp_path, body, runner="mrjob", settings=settings)


@BOTH
def test_a_failed_task_is_one_line(how, tmp_path):
    with pytest.raises(WebmillError) as raised:
        probe(tmp_path, "said = {}['oak']", runner="mrjob", settings={"mrjob.runner": how})
    assert str(raised.value) == f"a task failed with KeyError: 'oak' ({tmp_path}/probe.py, line 5)"


def test_a_missing_hadoop_is_one_line(tmp_path):
    settings = {"mrjob.runner": "hadoop", "mrjob.options": [f"--hadoop-bin={tmp_path}/hadoop"]}
    with pytest.raises(WebmillError, match=r"^mrjob cannot find .*/hadoop: install"):
        probe(tmp_path, "said = 1", runner="mrjob", settings=settings)


def test_a_wrong_option_is_one_line(tmp_path):
    with pytest.raises(WebmillError, match=r"\Amrjob.options has .*--no-such-option\Z"):
        probe(
            tmp_path, "said = 1", runner="mrjob", settings={"mrjob.options": ["--no-such-option"]}
        )


@pytest.mark.parametrize(("runner", "package"), [("spark", "pyspark"), ("mrjob", "mrjob")])
def test_a_missing_extra_is_one_line(runner, package, tmp_path):
    without = f"import sys; sys.modules['{package}'] = None; import webmill.__main__"
    command = [sys.executable, "-c", without, "run", tmp_path, f"--runner={runner}"]
    done = subprocess.run(
        [*command, "-s", tmp_path / "store"], capture_output=True, text=True, check=False
    )
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert line.startswith(f"error: the {runner} runner needs {package}: ")
    assert f"[{runner}]" in line
    assert not any(tmp_path.iterdir())
