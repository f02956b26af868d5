"""Start a run and follow it to its end. However that goes, nothing is left running unnoticed."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from webmill.cluster.launch import OUTPUT, STATUS, STOP
from webmill.cluster.target import State, Target
from webmill.errors import UsageError, WebmillError
from webmill.store import s3
from webmill.store.folder import Folder

OUTAGE_SECONDS = 600
# The run counts its own hours. This much more allows for a queue and a cluster's start.
SPARE_SECONDS = 3600
ERROR = "error: "

Say = Callable[[str], None]


def start_and_follow(target: Target, say: Say, detach: bool) -> str:
    """Return where the logs are. If the run fails, raise its error."""
    folder = target.bundle.folder
    with _signals_as_interrupts():
        try:
            target.start()
            logs = target.logs
            say(f"Started {target.id}. Output: {folder.path(OUTPUT)} Spark's logs: {logs}")
            if detach:
                say(f"To stop it: {target.how_to_stop}")
                return logs
            end = _follow(target, say)
            status, lines = _read(folder, STATUS).strip(), _read(folder, OUTPUT).splitlines()
        except BaseException:
            _stop(target, say)
            raise
    if status == "0":
        return logs
    errors = [line.removeprefix(ERROR) for line in lines if line.startswith(ERROR)]
    reason = end.reason or "no reason given"
    cause = errors[-1] if errors else f"the run failed ({end.name}: {reason})"
    raise (UsageError if status == "2" else WebmillError)(f"{cause}; the logs are in {logs}")


def _follow(target: Target, say: Say) -> State:
    started = answered = time.monotonic()
    last, shown = State(""), 0
    while not last.has_ended:
        if time.monotonic() - started > target.submit.hours * 3600 + SPARE_SECONDS:
            raise WebmillError(f"{target.id} is past submit.hours, and still {last.name}")
        try:
            state = target.state()
            # Its last line may be half written.
            lines = _read(target.bundle.folder, OUTPUT).split("\n")[:-1]
        except WebmillError:
            if time.monotonic() - answered > OUTAGE_SECONDS:
                raise
        else:
            for line in lines[shown:]:
                if not line.startswith(ERROR):
                    say(line)
            if state.name != last.name and target.submit.on_aws:
                say(f"{target.id}: {state.name}")
            last, shown, answered = state, max(shown, len(lines)), time.monotonic()
        time.sleep(0 if last.has_ended else target.poll_seconds)
    return last


def _stop(target: Target, say: Say) -> None:
    try:
        # The driver hears this even where cancelling a step would leave it running on YARN.
        with suppress(WebmillError, OSError):
            target.bundle.folder.create(STOP).close()
        target.stop()
    except (WebmillError, KeyboardInterrupt) as error:
        raise WebmillError(
            f"the run MAY STILL BE RUNNING ({str(error) or 'interrupted'}). "
            f"Stop it with: {target.how_to_stop}"
        ) from error
    if target.id:
        say(f"Stopped {target.id}.")


def _read(folder: Folder, name: str) -> str:
    try:
        with s3.explained(folder.location), folder.open(name) as file:
            return str(file.read().decode(errors="replace"))
    except FileNotFoundError:
        return ""


@contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    """A closed terminal or a kill stops the run as Ctrl-C does. nohup keeps its effect."""
    is_main = threading.current_thread() is threading.main_thread()
    ours = (signal.SIGTERM, signal.SIGHUP) if is_main else ()
    fatal = [number for number in ours if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
