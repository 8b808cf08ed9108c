"""A user's SonarQube, as a scripted server that enforces the documented limits."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.code.analyzers.scanners.scanner import ScanError, state_values
from agentdebt.code.analyzers.scanners.sonarqube.scanner import SonarQube
from agentdebt.core.runtime.stamps import value_hash
from agentdebt.core.runtime.user_messages import UserError

TOKEN = "squ_scripted0123"
SIZES = "ncloc lines files classes functions statements lines_to_cover complexity coverage"
MORE = "cognitive_complexity comment_lines duplicated_lines duplicated_blocks duplicated_files"
OLDER = ("code_smells", "sqale_index")
NEWER = tuple(f"software_quality_maintainability_{end}" for end in ("issues", "remediation_effort"))


class RefusalError(Exception):
    pass


class ScriptedServer:
    def __init__(self):
        self.smells, self.keys, self.unindexed = {"A.java": 2}, OLDER, 0
        self.statuses, self.projects = ["PENDING", "IN_PROGRESS", "SUCCESS"], set()
        self.version, self.updated = "9.9.8", "2020-01-01"
        self.issue = {}

    def answer(self, path, query):
        known = [*self.keys, *SIZES.split(), *MORE.split()]
        match path:
            case "system/status":
                return {"version": self.version}
            case "qualityprofiles/search":
                return {"profiles": [{"key": "k", "name": "Ours", "rulesUpdatedAt": self.updated}]}
            case "projects/create":
                self.projects.add(query["project"])
                return {}
            case "projects/delete":
                return self.projects.remove(query["project"])
            case "ce/task":
                return {"task": {"status": self.statuses.pop(0), "errorMessage": "No room"}}
            case "metrics/search":
                return {"metrics": [{"key": key} for key in known], "total": len(known)}
            case "measures/component_tree":
                return self.measures(query, known)
            case "issues/search":
                return self.issues(query)

    def measures(self, query, known):
        keys = query["metricKeys"].split(",")
        if len(keys) > 15 or set(keys) - set(known) or self.statuses:
            raise RefusalError

        def measured(smells):
            special = dict(zip(self.keys, (smells, 5 * smells), strict=True))
            return {"measures": [{"metric": k, "value": str(special.get(k, 1))} for k in keys]}

        files = [{"path": p, "qualifier": "FIL"} | measured(n) for p, n in self.smells.items()]
        whole = measured(sum(self.smells.values()))
        return page("components", files, query) | {"baseComponent": whole}

    def issues(self, query):
        newer = self.keys == NEWER
        project, _, only = query["components" if newer else "componentKeys"].partition(":")
        kind = query.get("impactSoftwareQualities" if newer else "types")
        if int(query["p"]) * int(query["ps"]) > 10_000 or not kind:
            raise RefusalError
        impact = {"softwareQuality": "MAINTAINABILITY", "severity": "LOW"}
        issues = [
            {"key": f"{path}{n}", "rule": "java:S1", "line": n + 1, "project": project}
            | {"component": f"{project}:{path}"}
            | ({"impacts": [impact]} if newer else {"severity": "MINOR"})
            | self.issue
            for path, count in self.smells.items()
            if only in ("", path)
            for n in range(count)
        ]
        return page("issues", issues[self.unindexed :], query)


def page(name, items, query):
    number, size = int(query["p"]), int(query["ps"])
    if size > 500:
        raise RefusalError
    return {name: items[(number - 1) * size : number * size], "paging": {"total": len(items)}}


@pytest.fixture
def server(monkeypatch):
    scripted = ScriptedServer()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url, given = urlsplit(self.path), self.headers["Authorization"]
            form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            login = base64.b64decode(given.split()[1]).decode()
            status, body = 401, {"errors": [{"msg": f"Unknown: {login} in {given}"}]}
            try:
                if login == f"{TOKEN}:":
                    query = dict(parse_qsl(url.query or form))
                    body = scripted.answer(url.path.removeprefix("/sonar/api/"), query)
                    status = 204 if body is None else 200
            except RefusalError:
                status, body = 400, {"errors": [{"msg": "Beyond a limit"}]}
            self.send_response(status)
            self.end_headers()
            self.wfile.write(b"" if body is None else json.dumps(body).encode())

        def do_POST(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    monkeypatch.setenv("SONAR", TOKEN)
    monkeypatch.setattr(SonarQube, "_submit", lambda *_: ("task", ["Failed.java"]))  # needs Java
    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,)).start()
        address = f"http://127.0.0.1:{http.server_port}/sonar"
        scripted.section = {"server": address, "token_env": "SONAR", "scan": "whole"}
        yield scripted
        http.shutdown()


def scan(server, folder, seconds=600):
    scanner = SonarQube(server.section)
    scanner.scan(folder, folder, seconds)
    return scanner.read(folder)


@pytest.mark.parametrize(("keys", "priority"), [(OLDER, "MINOR"), (NEWER, "LOW")])
def test_older_and_newer_keys_give_the_same_metrics(server, tmp_path, root, keys, priority):
    server.keys = keys
    readings, findings = scan(server, tmp_path)
    values = state_values(readings, read_catalogue(root / "resources/metrics.csv", ["sonarqube"]))
    assert (values["code_smells"], values["sqale_index"], values["duplicated_files"]) == (2, 10, 1)
    assert [finding[:4] for finding in findings] == [
        ("java:S1", priority, "A.java", line) for line in (1, 2)
    ]
    assert "coverage" not in readings[0].values
    assert not server.projects


@pytest.mark.parametrize(
    "smells",
    [{f"F{n}.java": 1 for n in range(1001)}, {"A.java": 10_000}, {"A.java": 9000, "B.java": 1001}],
    ids=["many files", "at the limit", "beyond it"],
)
def test_nothing_is_lost_to_paging(server, tmp_path, smells):
    server.smells = smells
    readings, findings = scan(server, tmp_path)
    assert {reading.path for reading in readings} == {"", *smells}
    assert len(set(findings)) == len(findings) == sum(smells.values())


def test_a_file_on_which_the_scanner_gave_up_has_no_reading(server, tmp_path):
    server.smells = {"A.java": 1, "Failed.java": 0}
    assert [reading.path for reading in scan(server, tmp_path).readings] == ["", "A.java"]


@pytest.mark.parametrize(
    ("fault", "seconds", "reason"),
    [
        ({"unindexed": 1}, 600, "counts 2 smells, but lists 1"),
        ({"smells": {"A.java": 10_001}}, 600, "counts 10001 smells, but lists 0"),
        ({"statuses": ["FAILED"]}, 600, "ended as FAILED: No room"),
        ({"statuses": ["PENDING"]}, 0, "timeout"),
    ],
)
def test_a_failed_state_has_a_reason_and_leaves_no_project(
    server, tmp_path, fault, seconds, reason
):
    vars(server).update(fault)
    with pytest.raises(ScanError, match=reason):
        scan(server, tmp_path, seconds)
    assert not server.projects


@pytest.mark.parametrize(("below", "said"), [("", '"."'), ("/a/b", '"a/b"')])
def test_a_message_names_no_folder_of_this_machine(server, tmp_path, below, said):
    server.issue = {"message": f'not in "{tmp_path}{below}"'}
    assert {own.message for own in scan(server, tmp_path).findings} == {f"not in {said}"}


def test_a_smell_that_other_files_can_mend_is_refused_by_file(server, tmp_path):
    server.issue = {"rule": "java:S4605"}
    assert scan(server, tmp_path).findings
    with pytest.raises(UserError, match="S4605 judges a whole project"):
        SonarQube(server.section | {"scan": "by_file"}).read(tmp_path)


def test_whole_scans_have_the_key_under_which_the_first_release_cached_them():
    settings = SonarQube({"server": None, "token_env": None, "scan": "whole"}).settings
    assert value_hash(settings).startswith("53683e626b187753")


def test_the_servers_version_and_profile_are_part_of_the_key_and_the_token_is_not(server):
    keys = set()
    for change in ({}, {}, {"version": "10.8"}, {"updated": "2021-01-01"}):
        vars(server).update(change)
        keys.add(json.dumps(SonarQube(server.section).settings))
    assert len(keys) == 3
    assert TOKEN not in str(keys)


@pytest.mark.parametrize(
    ("version", "scanner"),
    [
        *((older, "7.3.0") for older in ("9.9.8.100196", "10.8", "25.11.0.1", "2025.5.0.1")),
        *((newer, "8.0.1") for newer in ("25.12.0.1", "26.1.0.1", "2025.6.0.1", "2026.1.0.1")),
    ],
)
def test_only_a_server_that_asks_for_the_newer_scanner_gets_it(server, version, scanner):
    server.version = version
    sonarqube = SonarQube(server.section)
    chosen = sonarqube.settings["scanner"].version
    assert chosen.startswith(scanner)
    assert chosen in sonarqube.versions.values()


@pytest.mark.parametrize(("token", "remedy"), [("", "SONAR is not set"), ("squ_x", "the token")])
def test_a_bad_token_stops_the_run_and_is_not_shown(server, tmp_path, monkeypatch, token, remedy):
    monkeypatch.setenv("SONAR", token)
    with pytest.raises(UserError, match=remedy) as raised:
        scan(server, tmp_path)
    assert "squ_x" not in str(raised.value)
    assert base64.b64encode(b"squ_x:").decode() not in str(raised.value)
