"""Tables are bound by name for a whole run, so two jobs must not mean two things by one."""

from webmill.engine import registry


def test_no_job_uses_the_name_of_another_jobs_result_for_something_else():
    jobs = {name: registry.load(registry.locate(name)) for name in registry.registered()}
    results = {table.name: (name, table) for name, job in jobs.items() for table in job.writes}
    clashes = [
        (name, table.name)
        for name, job in jobs.items()
        for step in job.steps.values()
        for table in step.outputs
        if table.name in results and table.name not in [own.name for own in job.writes]
    ]
    assert clashes == []
