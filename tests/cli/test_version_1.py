"""Every release opens, whole, what the earlier ones wrote. Add files; never change one.

Each is real output, with a neutral host name, and with fewer checks where they are not its subject.
A capture has only a few lines of the kernel's configuration.
"""

import json

import pytest
from support import CTXBENCH, ENVCHECK, FIXTURES, document, run
from test_tune_policy import Site

DOCUMENTS = sorted((FIXTURES / "version-1").glob("*.json"))
LATER = sorted((FIXTURES / "releases").iterdir())
each_document = pytest.mark.parametrize(
    "path",
    DOCUMENTS + sorted(FIXTURES.glob("releases/*/*.json")),
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
each_later_release = pytest.mark.parametrize("folder", LATER, ids=lambda path: path.name)


def leaves(value, place=()):
    """Each known value, by its place."""
    if isinstance(value, (dict, list)):
        members = value.items() if isinstance(value, dict) else enumerate(value)
        return {k: v for key, member in members for k, v in leaves(member, (*place, key)).items()}
    return {} if value is None else {place: value}


@each_document
def test_every_value_is_kept(path):
    written = leaves(json.loads(path.read_text()))
    shown = leaves(document(CTXBENCH, "show", path))
    del written[("version",)]
    assert {place: shown.get(place) for place in written} == written


@each_document
@pytest.mark.parametrize("form", ["text", "csv", "html"])
def test_it_can_be_shown(path, form):
    done = run(CTXBENCH, "show", path, "--format", form)
    assert done.stdout.count("\n") > 1 and done.stderr == ""


def test_all_can_be_shown_together():
    parts = [json.loads(path.read_text()) for path in DOCUMENTS]
    whole = document(CTXBENCH, "show", *DOCUMENTS)
    for section in "hosts", "points", "ops", "budgets", "traces":
        assert len(whole[section]) == sum(len(part.get(section, [])) for part in parts) > 0


@each_later_release
def test_a_capture_is_judged_as_it_was(folder, tmp_path):
    run("tar", "-xf", folder / "capture.tar.xz", "-C", tmp_path)
    (host,) = document(ENVCHECK, "--root", tmp_path / "capture", status=1)["hosts"]
    statuses = {check["id"]: check["status"] for check in host["checks"]}
    assert (host["name"], host["cpus_target"]) == ("db1", "1")
    assert [statuses[id] for id in ("isolation", "sched-fifo", "virtualization")] == [
        "fail",
        "pass",
        "warn",
    ]
    assert statuses["memory"] != "pass"  # compaction was on, which not every release saved


@each_later_release
def test_a_journal_is_restored(folder, tmp_path):
    site = Site(tmp_path)
    journal = (folder / "tuning.journal").read_text()
    paths = [site.root / path[1:] for path in json.loads(journal)["tune"]]
    before = [path.read_text().strip() for path in paths]
    site.tune()
    assert len(paths) > 3 and [path.read_text().strip() for path in paths] != before
    (site.root / "run/envcheck/journal.json").write_text(journal)
    run(ENVCHECK, "restore", "--root", site.root)
    assert [path.read_text().strip() for path in paths] == before
