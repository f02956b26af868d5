"""Turn a request for a run into what a cluster is sent, or refuse it."""

import platform
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from operator import attrgetter
from pathlib import Path
from secrets import token_hex
from typing import Any

from webmill.api.run_request import RunRequest
from webmill.cluster.bundle import SETTINGS, Bundle, requirements_of_jobs
from webmill.cluster.emr import EmrCluster, EmrStep
from webmill.cluster.libraries import THIS_PYTHON, Libraries
from webmill.cluster.serverless import Serverless
from webmill.cluster.settings import EMR, SERVERLESS, SubmitSettings
from webmill.cluster.spark_submit import SparkSubmit
from webmill.cluster.target import Target
from webmill.errors import UsageError
from webmill.index.codecs.registry import codec_source
from webmill.settings import PATH_KEYS, Settings
from webmill.store import s3
from webmill.store.folder import Folder

SPARK_MASTER = re.compile(r"yarn|spark://.+|local(-cluster)?(\[.+\])?")
EMR_PYTHON = "3.11"


def plan(request: RunRequest, on_failure: str | None = None) -> Target:
    """Work out all that would be sent, without contacting anyone."""
    spark, asked = request.settings.spark, request.settings.submit
    submit = asked.model_copy(update={"to": asked.to or spark.master})
    kind = _kind(submit)
    if submit.on_aws:
        _check_reach(request.folder, request.new_sources, request.also)
        _check_named_files(request.settings)
        if spark.master or spark.python:
            raise UsageError(
                "EMR has its own master and Python: unset spark.master and spark.python"
            )
    target = kind(_bundle(request, submit, on_failure), submit, spark)
    target.check_settings(request.names_a_site)
    return target


def check(request: RunRequest, target: Target) -> None:
    """Ask the store and the cluster for any reason why the run is bound to fail."""
    if target.submit.on_aws:
        s3.client()  # without boto3, say so before anything else
        locations = [source.location for source in request.sources]
        _check_reach(request.folder, locations, request.in_effect.store.also)
        _check_named_files(request.in_effect)
        if request.reaches_the_web and request.credentials and not target.submit.secret:
            raise UsageError(
                f"the crawl needs {', '.join(request.credentials)}: keep them in a Secrets "
                "Manager secret, and name it in submit.secret"
            )
    target.check(crawls=request.reaches_the_web)


def named_files(settings: Settings) -> Iterator[tuple[str, str]]:
    """Each setting that names a file, with the file."""
    for key in PATH_KEYS:
        named = attrgetter(key)(settings)
        for path in filter(None, named if isinstance(named, list) else [named]):
            yield key, path


def _kind(submit: SubmitSettings) -> type[Target]:
    if submit.to == EMR:
        return EmrStep if submit.cluster else EmrCluster
    if submit.to == SERVERLESS:
        return Serverless
    if SPARK_MASTER.fullmatch(submit.to or ""):
        return SparkSubmit
    given = f"cannot submit to {submit.to!r}" if submit.to else "no cluster is named"
    raise UsageError(f"{given}: give --to {EMR}, {SERVERLESS}, yarn or spark://HOST:7077")


def _check_reach(store: Folder, sources: list[str], also: list[str]) -> None:
    if not store.is_remote:
        raise UsageError("EMR cannot reach a local store: give -s s3://BUCKET/PREFIX")
    for source in sources:
        if "://" not in source:
            raise UsageError(f"EMR cannot reach {source}: copy it to S3, and name it there")
    for job in also:
        if job.endswith(".py"):
            raise UsageError(
                f"the store would remember {job}, which EMR cannot keep: name it with --only, or "
                "register it by entry point"
            )


def _check_named_files(settings: Settings) -> None:
    """Like sources, these are not shipped: the store remembers them, to read them at every run."""
    has_own_machines = settings.submit.cluster or settings.submit.application
    for key, path in named_files(settings):
        if key != "crawl.ca_file" and "://" not in path:
            raise UsageError(f"EMR cannot reach {path}: copy it to S3, and name it in {key}")
        if key == "crawl.ca_file" and not has_own_machines:
            raise UsageError(
                f"EMR's machines lack {path} ({key}): name a submit.cluster or a "
                "submit.application whose machines have it"
            )
    if codec_source(codec := settings.postings.codec):
        raise UsageError(
            f"EMR cannot reach the file of the codec {codec}: register it by entry point, and "
            "name its package in submit.requirements"
        )


def _bundle(request: RunRequest, submit: SubmitSettings, on_failure: str | None) -> Bundle:
    name = f"webmill-{datetime.now(UTC):%Y%m%dT%H%M%S}-{token_hex(2)}"
    staging = _staging(submit, request.folder)
    if submit.on_aws:  # the driver is on the cluster, and has only what the code's archive holds
        own_jobs = [job for job in request.only if job.endswith(".py")]
        shipped = {job: f"own/{number}/{Path(job).name}" for number, job in enumerate(own_jobs)}
        conf = f"code/{SETTINGS}"
    else:
        shipped, conf = {}, staging.path(f"runs/{name}/{SETTINGS}")
    settings = _settings_to_ship(request)
    options = request.stage_options({job: f"code/{path}" for job, path in shipped.items()})
    options += [("--unset", key) for key, value in settings.items() if value is None]
    options += [("--conf", conf), ("--runner", "spark")]
    launch = {
        "store": request.folder.location,
        "arguments": ["run", *request.arguments(options, request.new_sources)],
        "hours": submit.hours,
        "secret": submit.secret,
        "on_failure": on_failure,
    }
    return Bundle(
        name,
        staging,
        launch,
        settings={key: value for key, value in settings.items() if value is not None},
        libraries=None if submit.is_local or request.settings.spark.python else _libraries(submit),
        job_files={path: Path(job) for job, path in shipped.items()},
    )


def _staging(submit: SubmitSettings, store: Folder) -> Folder:
    if not submit.on_aws:
        default = "~/.cache/webmill"
    else:
        default = f"s3://{s3.split(store.location)[0]}/webmill-submit"
    staging = Folder(submit.staging or default)
    if staging.is_remote != submit.on_aws:
        raise UsageError(f"submit.staging must be {'on S3' if submit.on_aws else 'a local folder'}")
    if f"{staging.location}/".startswith(f"{store.location}/"):
        raise UsageError(f"{staging.location} is in the store: set submit.staging to another place")
    if staging.is_remote and re.search(r"[^\w/:.=-]", staging.location, re.ASCII):
        raise UsageError("Spark reads submit.staging as a URI: use only letters, digits and /._-")
    return staging


def _settings_to_ship(request: RunRequest) -> dict[str, Any]:
    """What the user chose, but for what spark-submit has already been told."""
    told = ("submit.", "spark.master", "spark.conf")
    chosen = request.values(key for key in request.choices if not key.startswith(told))
    return ({"spark.send_credentials": True} if request.settings.submit.secret else {}) | chosen


def _libraries(submit: SubmitSettings) -> Libraries:
    machine = submit.architecture or ("x86_64" if submit.on_aws else platform.machine())
    return Libraries(
        (*requirements_of_jobs(), *submit.requirements),
        (submit.python or EMR_PYTHON) if submit.on_aws else THIS_PYTHON,
        machine.replace("arm64", "aarch64"),
    )
