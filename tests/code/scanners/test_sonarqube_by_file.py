"""The folded values against the real SonarQube's own scan of each state, file by file."""

import json
import random

import pytest
from measuring import keyed, measure, metrics_of
from repositories import Repository

from agentdebt.code.analyzers.scanners.runner import ScanRunner
from agentdebt.code.analyzers.scanners.scanner import state_values
from agentdebt.code.analyzers.scanners.sonarqube.duplicates import Duplicates, blocks_of
from agentdebt.code.analyzers.scanners.sonarqube.files import SonarQubeFiles
from agentdebt.code.analyzers.scanners.sonarqube.scanner import SonarQube
from agentdebt.code.analyzers.scanners.sonarqube.server import private_server
from agentdebt.code.analyzers.workers import in_parallel
from agentdebt.code.sources import Source
from agentdebt.core.runtime.user_messages import UserError

pytestmark = [pytest.mark.tools, pytest.mark.xdist_group("sonarqube by file")]

MAIN = "src/main/java"


def java(package, name, *runs):
    """A class with a method for each run of numbered statements."""
    methods = (
        f"    void m{at}(Runner r) {{\n" + "".join(f"        r.s{n}();\n" for n in run) + "    }\n"
        for at, run in enumerate(runs)
    )
    return f"package {package};\n\npublic class {name} {{\n{''.join(methods)}}}\n"


BASE = {
    f"{MAIN}/a/A.java": java("a", "A", range(30), range(5, 20)),
    f"{MAIN}/a/B.java": "\ufeff" + java("a", "B", range(10, 40)).replace("\n", "\r\n"),
    f"{MAIN}/a/Empty.java": "",
    f"{MAIN}/a/package-info.java": "package a;\n",
    f"{MAIN}/alone/package-info.java": "package alone;\n",
    f"{MAIN}/outer/package-info.java": "package outer;\n",
    f"{MAIN}/outer/inner/Café.java": java("outer.inner", "Café", range(100, 115)),
    "src/test/java/a/ATest.java": java("a", "ATest", range(100, 115)),
}
PATCHES = [
    # The copies in A go, though A stays as it is. A package gets its first class.
    {f"{MAIN}/a/B.java": java("a", "B", range(3)), f"{MAIN}/alone/C.java": java("alone", "C", [1])},
    # The same bytes in a folder that is not their package's, which leaves `outer` empty.
    {
        f"{MAIN}/outer/inner/Café.java": None,
        f"{MAIN}/wrong/Café.java": BASE[f"{MAIN}/outer/inner/Café.java"],
    },
]


@pytest.fixture(scope="module")
def server():
    """A user's server, whose profile prices duplication, and whose grades are strict."""
    with private_server() as api, pytest.MonkeyPatch.context() as patched:
        patched.setenv("SONAR", api.token)
        (usual,) = api.get("qualityprofiles/search", language="java")["profiles"]
        api.profile = api.post("qualityprofiles/copy", fromKey=usual["key"], toName="Ours")["key"]
        api.post("qualityprofiles/set_default", language="java", qualityProfile="Ours")
        api.post(
            "qualityprofiles/activate_rule", key=api.profile, rule="common-java:DuplicatedBlocks"
        )
        api.post(
            "settings/set", key="sonar.technicalDebt.ratingGrid", value="0.001,0.002,0.025,0.5"
        )
        api.section = {"server": api.address, "token_env": "SONAR", "minutes": 9, "scan": "by_file"}
        yield api


def analyzer(server, folder):
    (folder / "noted.json").write_text(json.dumps(SonarQube(server.section).settings))
    return SonarQubeFiles(str(folder / "noted.json"), **server.section)


def scanned(server, files):
    scanner = SonarQube(server.section)
    del scanner.properties["sonar.cpd.exclusions"]
    sources = {path: text.encode() for path, text in files.items() if text is not None}
    return state_values(
        ScanRunner("sonarqube", scanner, 9).uncached(sources).readings, metrics_of("sonarqube")
    )


@pytest.fixture(scope="module")
def tables(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("by file")
    repository = Repository(folder / "clone")
    base = repository.commit(BASE)
    unread = [{f"{MAIN}/a/Old.java": "package a; class Old { int enum; }"}]
    pairs = [(base, repository.variant(files)) for files in PATCHES + unread]
    with (sources := repository.sources()).store:
        return measure(sources, pairs, folder, "sonarqube", analyzer(server, folder))


@pytest.mark.parametrize(
    ("patch", "scope", "side"),
    [(0, "all", "before"), (0, "production", "before"), (0, "all", "after"), (1, "all", "after")],
)
def test_a_state_has_the_values_of_its_own_scan(server, tables, patch, scope, side):
    files = BASE | (PATCHES[patch] if side == "after" else {})
    own = {path: text for path, text in files.items() if scope == "all" or MAIN in path}
    expected, rows = scanned(server, own), keyed(tables["metrics"])
    assert expected["duplicated_blocks"] > 0
    assert expected["maintainability_rating"] > 1
    assert {name: rows[patch, scope, name][side] for name in expected} == expected


def test_a_moved_file_gets_the_smell_of_its_new_folder_without_a_path_of_ours(tables):
    (found,) = (row for row in tables["findings"] if row["rule"] == "java:S1598")
    assert (found["issue"], found["change"]) == ("1", "introduced")
    assert found["message"].endswith(f'not in "{MAIN}/wrong".')


def test_a_patch_has_no_value_if_sonarqube_cannot_read_one_of_its_files(tables):
    row = keyed(tables["metrics"])[2, "all", "sqale_index"]
    assert (row["after"], row["missing"]) == (None, f"skipped_by_tool ({MAIN}/a/Old.java)")


def test_a_rule_about_the_whole_project_is_refused_and_not_dropped(server):
    rule = {"key": server.profile, "rule": "java:S1228"}  # Each package needs a description.
    server.post("qualityprofiles/activate_rule", **rule)
    try:
        with pytest.raises(UserError, match=r"java:S1228 judges a whole project.*scan: whole"):
            ScanRunner("sonarqube", SonarQube(server.section), 9).check()
    finally:
        server.post("qualityprofiles/deactivate_rule", **rule)


def test_duplicates_depend_on_the_files_and_not_on_the_way_there():
    chance = random.Random(27)

    def version(number):
        starts = (chance.randrange(60) for _ in range(chance.randrange(4)))
        text = java("a", "A", *(range(at, at + chance.randrange(8, 25)) for at in starts))
        return Source(f"{number}.java", "", ""), blocks_of(text.encode())

    blocks = dict(map(version, range(25)))
    moving, present = Duplicates(blocks.get), set()
    for _ in range(150):
        toggled = chance.sample(list(blocks), chance.randint(1, 3))
        moving.update(
            [f for f in toggled if f in present], [f for f in toggled if f not in present]
        )
        present ^= set(toggled)
        fresh = Duplicates(blocks.get)
        fresh.update([], present)
        assert moving.found == fresh.found
    assert len(moving.found) > 3


def test_what_java_itself_prints_is_no_answer(monkeypatch):
    talkative = "-XX:+PrintCommandLineFlags", "-Xlog:gc"
    source = java("a", "A", range(12)).encode()
    expected = blocks_of(source)
    monkeypatch.setattr("agentdebt.code.analyzers.scanners.java.OPTIONS", talkative)
    assert in_parallel(blocks_of, [(source,)] * 2, 2) == [expected] * 2


def test_forked_workers_get_their_own_answers():
    sources = [java("a", "A", range(length)).encode() for length in range(10, 200)]
    expected = list(map(blocks_of, sources))
    assert in_parallel(blocks_of, [(source,) for source in sources], 2) == expected
