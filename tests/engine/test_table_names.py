"""Tables are bound by name for a whole run, so two jobs must not mean two things by one."""

from webmill.engine import registry


def test_no_job_uses_the_name_of_another_jobs_result_for_something_else():
    jobs = {name: registry.load(registry.locate(name)) for name in registry.registered()}
    stored = {table.name for job in jobs.values() for table in job.writes if not table.scratch}
    clashes = [
        (name, table.name)
        for name, job in jobs.items()
        for step in job.steps.values()
        for table in step.outputs
        if table.name in stored - {own.name for own in job.writes}
        and not any(step in jobs[need].steps.values() for need in job.needs)  # a borrowed step
    ]
    assert clashes == []
