"""Send a run to a cluster, and follow it."""

import platform
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from operator import attrgetter
from pathlib import Path
from secrets import token_hex
from typing import Any

from webmill.api.run_request import RunRequest
from webmill.cluster.bundle import SETTINGS, Bundle, requirements_of_jobs
from webmill.cluster.emr import EmrCluster, EmrStep
from webmill.cluster.follow import start_and_follow
from webmill.cluster.libraries import THIS_PYTHON, Libraries
from webmill.cluster.serverless import Serverless
from webmill.cluster.settings import EMR, SERVERLESS, SubmitSettings
from webmill.cluster.spark_submit import SparkSubmit
from webmill.cluster.target import Target
from webmill.engine.report import Watcher
from webmill.errors import UsageError
from webmill.settings import PATH_KEYS, PathLike, Settings, dotted
from webmill.store import s3
from webmill.store.folder import Folder

SPARK_MASTER = re.compile(r"yarn|spark://.+|local(-cluster)?(\[.+\])?")
EMR_PYTHON = "3.11"


@dataclass(frozen=True)
class SubmitReport:
    request: str
    """All that is uploaded and sent, as text."""
    id: str = ""
    """The cluster, step, job run or process. Empty after a dry run."""
    logs: str = ""


def submit(
    sources: PathLike | Iterable[PathLike] = (),
    store: PathLike = "store",
    *,
    to: str | None = None,
    only: str | Sequence[str] = (),
    also: str | Sequence[str] = (),
    conf: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    unset: Sequence[str] = (),
    dry_run: bool = False,
    detach: bool = False,
    watcher: Watcher | None = None,
) -> SubmitReport:
    """Do what `run` does, on a cluster. Returns when the run has succeeded, or raises its error.

    `to` stands for the setting submit.to. A dry run contacts nobody. With `detach`, this returns
    once the run has started.
    """
    say = (watcher or Watcher()).message
    chosen = dotted(settings) | ({"submit.to": to} if to else {})
    request = RunRequest(sources, store, only, also, conf, chosen, unset)
    target = plan(request)
    text = f"{target.bundle.describe()}\n{target.describe()}"
    say(f"On {target.size}, for at most {target.submit.hours:g} hours.")
    if dry_run:
        return SubmitReport(text)
    check(request, target)
    target.bundle.upload(say)
    logs = start_and_follow(target, say, detach)
    return SubmitReport(text, target.id, logs)


def plan(request: RunRequest, on_failure: str | None = None) -> Target:
    """Work out all that would be sent, without contacting anyone."""
    spark, asked = request.settings.spark, request.settings.submit
    submit = asked.model_copy(update={"to": asked.to or spark.master})
    kind = _kind(submit)
    if submit.on_aws:
        _check_reach(request, request.new_sources, request.also)
        _check_named_files(request.settings)
        if spark.master or spark.python:
            raise UsageError(
                "EMR has its own master and Python: unset spark.master and spark.python"
            )
    name = f"webmill-{datetime.now(UTC):%Y%m%dT%H%M%S}-{token_hex(2)}"
    staging = _staging(submit, request.folder)
    own_jobs = [job for job in request.only if job.endswith(".py")]
    shipped = {job: f"own/{n}/{Path(job).name}" for n, job in enumerate(own_jobs) if submit.on_aws}
    conf = f"code/{SETTINGS}" if submit.on_aws else staging.path(f"runs/{name}/{SETTINGS}")
    options = request.stage_options({job: f"code/{path}" for job, path in shipped.items()})
    settings = _settings_to_ship(request)
    options += [("--unset", key) for key, value in settings.items() if value is None]
    options += [("--conf", conf), ("--runner", "spark")]
    launch = {
        "arguments": ["run", *request.arguments(options, request.new_sources)],
        "hours": submit.hours,
        "secret": submit.secret,
        "on_failure": on_failure,
    }
    bundle = Bundle(
        name,
        staging,
        launch,
        {key: value for key, value in settings.items() if value is not None},
        None if spark.python else _libraries(submit),
        {path: Path(job) for job, path in shipped.items()},
    )
    target = kind(bundle, submit, spark)
    target.check_settings(request.names_a_site)
    return target


def check(request: RunRequest, target: Target) -> None:
    """Ask the store and the cluster for any reason why the run is bound to fail."""
    if target.submit.on_aws:
        s3.client()  # without boto3, say so before anything else
        locations = [source.location for source in request.sources]
        _check_reach(request, locations, request.in_effect.store.also)
        _check_named_files(request.in_effect)
        if request.reaches_the_web and request.credentials and not target.submit.secret:
            raise UsageError(
                f"the crawl needs {', '.join(request.credentials)}: keep them in a Secrets "
                "Manager secret, and name it in submit.secret"
            )
    target.check(crawls=request.reaches_the_web)


def _kind(submit: SubmitSettings) -> type[Target]:
    if submit.to == EMR:
        return EmrStep if submit.cluster else EmrCluster
    if submit.to == SERVERLESS:
        return Serverless
    if SPARK_MASTER.fullmatch(submit.to or ""):
        return SparkSubmit
    given = f"cannot submit to {submit.to!r}" if submit.to else "no cluster is named"
    raise UsageError(f"{given}: give --to {EMR}, {SERVERLESS}, yarn or spark://HOST:7077")


def _check_reach(request: RunRequest, sources: list[str], also: list[str]) -> None:
    if not request.folder.is_remote:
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
    for key in PATH_KEYS:
        named = attrgetter(key)(settings)
        for path in filter(None, named if isinstance(named, list) else [named]):
            if key == "crawl.ca_file":
                if not (settings.submit.cluster or settings.submit.application):
                    raise UsageError(
                        f"EMR's machines lack {path} ({key}): name a submit.cluster or a "
                        "submit.application whose machines have it"
                    )
            elif "://" not in path:
                raise UsageError(f"EMR cannot reach {path}: copy it to S3, and name it in {key}")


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


def _libraries(submit: SubmitSettings) -> Libraries | None:
    if str(submit.to).partition("[")[0] == "local":
        return None
    machine = submit.architecture or ("x86_64" if submit.on_aws else platform.machine())
    return Libraries(
        (*requirements_of_jobs(), *submit.requirements),
        (submit.python or EMR_PYTHON) if submit.on_aws else THIS_PYTHON,
        machine.replace("arm64", "aarch64"),
    )
