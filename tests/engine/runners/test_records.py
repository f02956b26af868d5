from webmill.engine.messages import JobReference, TaskResult, TaskSpec
from webmill.engine.runners import records


def test_a_store_that_the_executor_cannot_see_is_named(tmp_path):
    job = JobReference("postings", "webmill_jobs.index.postings:JOB", None)
    place = {"store": str(tmp_path), "run": "r", "job": job, "step": "index", "stage": 0}
    work = {"rows": [], "tables": {}, "params": {}, "settings": {}}
    spec, results = TaskSpec(phase="map", number=0, partitions=1, **place, **work), []
    assert list(records.run_first(spec.model_dump_json(), [], 1, results.append)) == []
    assert f"cannot see {tmp_path}: " in TaskResult.model_validate_json(*results).error
