"""Schedules run as cron and systemd would run them."""

import json
import os
import re
import shlex
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import webmill
from tests.cluster.support import SITE, When
from tests.support import ROOT, cli
from webmill import UsageError, WebmillError, schedule, schedules, unschedule
from webmill.schedulers import cron
from webmill.schedulers.entry import Schedule
from webmill.schedulers.timetable import Timetable
from webmill.schedulers.variables import names_set_in
from webmill.store.folder import Folder
from webmill.store.snapshot import Snapshot, Source
from webmill.store.writer import writing

AWKWARD = """it's "100%" $HOME \\% \\\\ `é`; #"""
NEEDS_LOGIN = {"crawl.credentials": ["http://127.0.0.1:9 basic WIKI_LOGIN"]}
needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")


def private(path, text):
    path.write_bytes(text.encode())
    path.chmod(0o600)
    return path


def as_cron_reads(text, collapses_backslashes=True):
    """crontab(5): a bare % ends the command. Debian's cron also makes one backslash of two."""
    command = text.splitlines()[-1].split(" ", 5)[5]
    pairs = {"\\%": "%"} | ({"\\\\": "\\"} if collapses_backslashes else {})
    assert "%" not in re.sub(r"\\.", "", command)
    return re.sub(r"\\.", lambda pair: pairs.get(pair[0], pair[0]), command)


def as_systemd_reads(folder):
    """systemd's own account of the command line, which it prints once the units pass."""
    units = sorted(folder.glob("webmill-*"))
    verify = ["systemd-analyze", "verify", "--man=no", *units]
    done = subprocess.run(verify, capture_output=True, text=True, check=True)
    assert "webmill" not in done.stdout + done.stderr
    debugging = os.environ | {"SYSTEMD_LOG_LEVEL": "debug"}
    dump = subprocess.run(verify, capture_output=True, text=True, check=True, env=debugging).stdout
    quoted = re.search(r'Command Line: /bin/sh -c "(.*)"$', dump, re.MULTILINE)[1]
    return re.sub(r"\\(.)", r"\1", quoted).replace("$$", "$")  # it expands $ when it runs


def run_bare(command, home):
    bare = {"HOME": home, "LOGNAME": "someone", "PATH": "/usr/bin:/bin", "SHELL": "/bin/sh"}
    shell = ["/bin/sh", "-c", command]
    return subprocess.run(shell, env=bare, cwd=home, capture_output=True, text=True, check=False)


def test_the_cron_line_builds_the_store_and_reports_a_failure(home, tmp_path_factory, monkeypatch):
    (root := tmp_path_factory.mktemp("c") / AWKWARD).mkdir()
    monkeypatch.chdir(root)
    (root / "docs").mkdir()
    (root / "docs/a.txt").write_text("millstone")
    (root / "c.toml").write_text('sources = ["docs"]')
    secrets = private(home / "env", "export WORD='a $b' # a comment\n")
    hook = '(echo "$WEBMILL_STATUS $WORD 100%"; cat) >~/told'
    options = ["--only", "pages", "--env-file", secrets, "--log", home / "logs/a", "--install"]
    assert cli("schedule", "-c", "c.toml", "--on-failure", hook, *options).returncode == 0
    command = as_cron_reads((home / "crontab").read_text())

    done = run_bare(command, home)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert webmill.open(root / "store").table("pages")["text"].to_pylist() == ["millstone"]
    assert not (home / "told").exists()

    (root / "c.toml").unlink()
    done = run_bare(command, home)
    assert (done.returncode, "error: cannot read" in done.stderr) == (2, True)
    assert re.match(r"2 a \$b 100%\n.*error: cannot read", (home / "told").read_text(), re.DOTALL)

    secrets.unlink()
    assert run_bare(command, home).returncode != 0
    assert str(secrets) in (home / "told").read_text()


def test_a_command_too_long_for_cron_is_installed_as_a_script(home):
    hook = f"echo {'x' * 1000} 100% >~/told"
    schedule(SITE, env_file=(secrets := private(home / "env", "")), on_failure=hook, install=True)
    command = as_cron_reads((home / "crontab").read_text())
    assert len(command) <= cron.COMMAND_BYTES
    secrets.unlink()
    assert run_bare(command, home).returncode != 0
    assert (home / "told").read_text() == f"{'x' * 1000} 100%\n"
    unschedule()
    assert not [*home.rglob("*.sh")]


@settings(max_examples=40)
@given(st.text("\\%'\" $a#é", max_size=8), st.booleans())
def test_any_word_comes_through_any_cron(word, collapses_backslashes):
    command = shlex.join(["printf", "[%s]", word])
    text = cron.render(
        Schedule("n", "cron", "", word), Timetable.parse("3:00", None, None), command
    )
    assert run_bare(as_cron_reads(text, collapses_backslashes), "/").stdout == f"[{word}]"


@needs_systemd
def test_systemd_accepts_the_units_and_reads_the_same_command(home, tmp_path):
    options = {"name": "n", "on_failure": f"echo {AWKWARD}", "at": "6,18:30", "days": "sun,Mon"}
    line = schedule(SITE, AWKWARD, **options)
    watcher = When()
    schedule(SITE, AWKWARD, **options, scheduler="systemd", install=True, watcher=watcher)
    units = home / ".config/systemd/user"
    assert shlex.split(as_systemd_reads(units)) == shlex.split(as_cron_reads(line))[:-2]
    assert line.splitlines()[-1].startswith("30 6,18 * * 1,0 ")
    assert "OnCalendar=Mon,Sun *-*-* 06,18:30:00\n" in (units / "webmill-n.timer").read_text()
    assert "--user enable webmill-n.timer" in (home / "systemctl").read_text()
    assert "enable-linger" in watcher.said[0]
    assert schedules() == [Schedule("n", "systemd", "mon,sun at 06,18:30", str(tmp_path / AWKWARD))]
    unschedule(name="n")
    assert list(units.iterdir()) == schedules() == []


def test_installing_and_removing_keep_the_rest_of_the_crontab(home):
    theirs = b"MAILTO=me\n# webmill schedule is below \xe9\n\n@daily backup\r\n"
    (home / "crontab").write_bytes(theirs)
    schedule(SITE, "a/store", install=True)
    schedule(SITE, "b/store", install=True)
    schedule(SITE, "a/store", at="*:15", install=True)
    listed = map(json.loads, cli("schedule", "--list", "--json").stdout.splitlines())
    assert [one["when"] for one in listed] == ["daily at 03:00", "daily at *:15"]
    assert (home / "crontab").read_bytes().count(b"\n") == theirs.count(b"\n") + 4
    unschedule("a/store")
    unschedule("b/store")
    assert (home / "crontab").read_bytes() == theirs
    with pytest.raises(WebmillError, match="no schedule for"):
        unschedule("b/store")


def test_a_schedule_that_moves_to_the_other_scheduler_leaves_the_first():
    schedule(SITE, name="other", install=True)
    for scheduler in ("cron", "systemd", "cron"):
        schedule(SITE, name="n", scheduler=scheduler, install=True)
        assert [(one.name, one.scheduler) for one in schedules()] == [
            ("other", "cron"),
            ("n", scheduler),
        ]


def test_a_night_outlives_the_folder_it_was_scheduled_in_and_has_its_codecs(home, monkeypatch):
    (docs := home / "docs").mkdir()
    (docs / "a.txt").write_text("millstone")
    (clone := home / "clone").mkdir()
    monkeypatch.chdir(clone)
    monkeypatch.setenv("WEBMILL_CODECS", "/codecs/simple9.py")
    line = schedule(docs, home / "store", only="pages", log=home / "log")
    assert " WEBMILL_CODECS=/codecs/simple9.py" in line
    monkeypatch.chdir(home)
    clone.rmdir()
    assert run_bare(as_cron_reads(line), home).returncode == 0
    assert webmill.open(home / "store").tables["pages"] == 1


@pytest.mark.parametrize(
    ("days", "for_cron"),
    [("Mon-Fri", "1,2,3,4,5"), ("sat-mon, wed", "1,3,6,0"), ("tue-tue", "2"), (None, "*")],
)
def test_days_may_be_ranges(days, for_cron):
    assert Timetable.parse("3:00", days, None).for_cron == f"0 3 * * {for_cron}"


@pytest.mark.parametrize("scheduler", ["cron", "systemd"])
def test_a_scheduler_that_fails_is_left_as_it_was(home, scheduler):
    (home / "broken").touch()
    with pytest.raises(WebmillError, match="failed: "):
        schedule(SITE, scheduler=scheduler, install=True)
    assert sorted(path.name for path in home.iterdir()) == ["bin", "broken"]


def test_a_variable_that_the_store_remembers_must_be_in_the_file(home, monkeypatch):
    with writing(Folder("store")) as writer:
        writer.commit(Snapshot(sources=[Source(SITE, None)], settings=NEEDS_LOGIN))
    monkeypatch.setenv("WIKI_LOGIN", "cron:will-not-have-this")
    for env_file in (None, private(home / "empty", "WIKI_LOGIN=''\n")):
        with pytest.raises(UsageError, match="would lack WIKI_LOGIN"):
            schedule(env_file=env_file)
    assert "hush" not in schedule(env_file=private(home / "env", "WIKI_LOGIN=me:hush"))


def test_keys_and_proxies_in_use_must_be_in_the_file(bucket, aws, home, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://me:hush@127.0.0.1:9")
    with pytest.raises(UsageError, match="lack AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, https_p"):
        schedule(SITE, f"{bucket}/s")
    with pytest.raises(UsageError, match="lack AWS_ACCESS_KEY_ID"):
        schedule(home, settings={"categories.labels": f"{bucket}/labels.csv"})
    lines = "AWS_ACCESS_KEY_ID=a\nAWS_SECRET_ACCESS_KEY=b\nHTTPS_PROXY=c"
    text = schedule(SITE, f"{bucket}/s", env_file=private(home / "env", lines))
    assert f"AWS_ENDPOINT_URL={aws['AWS_ENDPOINT_URL']}" in text
    assert aws["AWS_SECRET_ACCESS_KEY"] not in text


@pytest.mark.parametrize(
    "text",
    ["A=hush$b", "A = hush", "A=hush b", 'A="hush`b`"', "A=hush\r\n", "\ufeffA=hush", "hush"],
)
def test_a_line_that_a_shell_would_misread_is_refused_unseen(home, text):
    with pytest.raises(UsageError) as refusal:
        names_set_in(private(home / "env", text))
    assert "hush" not in str(refusal.value).replace(str(home), "")


@pytest.mark.parametrize("mode", [0o640, 0o604, 0o620])
def test_a_file_that_others_can_use_is_refused(home, mode):
    private(home / "env", "A=b").chmod(mode)
    with pytest.raises(UsageError, match="chmod 600"):
        schedule(SITE, env_file=home / "env")


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"sources": ()}, "no sources yet"),
        ({"at": "24:00"}, "--at"),
        ({"days": "mon,someday"}, "--days"),
        ({"days": "mon-wed-fri"}, "--days"),
        ({"timezone": "Mars/Olympus"}, "--timezone takes"),
        ({"timezone": "UTC"}, "cron keeps"),
        ({"name": "../a"}, "--name"),
        ({"store": "a\nb"}, "one line"),
        ({"on_failure": "x" * 1000}, "up to 998"),
        ({"scheduler": "at"}, "unknown scheduler"),
        ({"scheduler": "eventbridge"}, "set submit.to"),
        ({"runner": "sparc"}, "unknown runner"),
    ],
)
def test_what_would_fail_at_night_is_refused_now(options, complaint):
    with pytest.raises(UsageError, match=complaint):
        schedule(**{"sources": SITE} | options)


def test_the_example_is_scheduled_as_a_run_or_as_a_submit():
    conf = ROOT / "conf/nightly.toml"
    assert re.search(" -m webmill run .* --set refresh.fetch=true", schedule(conf=conf))
    submitted = schedule(conf=conf, settings={"submit.to": "yarn"}, scheduler="systemd")
    assert re.search(" PATH=.* -m webmill submit .* --set submit.to=yarn", submitted)
