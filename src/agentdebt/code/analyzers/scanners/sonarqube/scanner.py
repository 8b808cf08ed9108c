"""The scanner `sonarqube`, which makes each scan a short-lived project on a server."""

import re
import time
import uuid
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import platformdirs

from agentdebt.code.analyzers.report import Report
from agentdebt.code.analyzers.scanners import java, process
from agentdebt.code.analyzers.scanners.scanner import ScanError
from agentdebt.code.analyzers.scanners.sonarqube import results, server, sharing
from agentdebt.code.analyzers.scanners.sonarqube.api import SonarApi
from agentdebt.code.analyzers.scanners.sonarqube.terms import terms_of
from agentdebt.core.config.credentials import credential
from agentdebt.core.runtime import clock, tools, user_messages
from agentdebt.core.runtime.user_messages import UserError

CLI = tools.Artifact(
    "org.sonarsource.scanner.cli:sonar-scanner-cli:7.3.0.5189:zip",
    "a251d0793cb6bd889e4fd30299bb5dc4e07433e57133b16fc227aca98f8d2c2d",
)
# Only for the servers that ask for it, since the scanner is part of each scan's key in the cache.
NEWER_CLI = tools.Artifact(
    "org.sonarsource.scanner.cli:sonar-scanner-cli:8.0.1.6346:zip",
    "8fbfb1eb546b734a60fc3e537108f06e389a8ca124fbab3a16236a8a51edcc15",
)

_PROPERTIES = {
    "sonar.sources": ".",
    "sonar.sourceEncoding": "UTF-8",
    "sonar.scm.disabled": "true",
}
# Without bytecode, a file sees only the types in its own batch. With several batches, whose size
# follows the memory, a patch would move their borders and so change other files' smells.
_WHOLE = {"sonar.java.experimental.batchModeSizeInKB": "1000000000"}
# The versions of a file would all be copies of each other.
_BY_FILE = {"sonar.java.fileByFile": "true", "sonar.cpd.exclusions": "**"}
# The optimising compiler pays for itself only in a long run. The results are the same either way.
_LONG_RUN = "-XX:TieredStopAtLevel=4", "-Xms512m", "-Xmn256m"
_LONG_RUN_BYTES = 25_000_000
_GAVE_UP = re.compile(r"Unable to (?:parse source file :|run check .*? on file) '(.+?\.java)'")
_CURRENT_FILE = re.compile(r"analyzed, current file: (.+)")
# These report on one file, by what else the scan holds: the beans that no file declares, and only
# the worst of all brain methods.
_OF_ALL_FILES = "java:S4605", "java:S6541"
_POLL_SECONDS = 0.3


class SonarQube:
    """Scans files on the user's server or a private one, and then deletes the project."""

    def __init__(self, section: Mapping[str, Any]) -> None:
        self._address, self._variable = section["server"], section["token_env"]
        self._by_file = section["scan"] == "by_file"
        self.properties = _PROPERTIES | (_BY_FILE if self._by_file else _WHOLE)
        own = "the user's own server" if self._address else server.APPLICATION.version
        self.versions = {"sonarqube": own, "sonarqube.scanner": CLI.version}
        if self._address:  # Only the server can tell which of the two it gets.
            self.versions["sonarqube.newer_scanner"] = NEWER_CLI.version

    @cached_property
    def settings(self) -> Mapping[str, Any]:
        own = {"version": 1, "scanner": self._cli, "java": tools.packages(java.ENVIRONMENT)}
        return own | {"properties": self.properties, "keys": results.KEYS, "server": self._server()}

    @cached_property
    def terms(self) -> Mapping[str, Any]:
        """What is needed of the server's settings to fold files' measures into a state's."""
        return terms_of(self._api, self._profile()["key"])

    def prepare(self) -> None:
        java.java()
        java.install(self._cli)
        if self._by_file or not self._address:  # It has the library that finds duplicates.
            java.install(server.APPLICATION)

    def scan(self, sources: Path, output: Path, seconds: float) -> None:
        api, project = self._api, f"agentdebt-{uuid.uuid4().hex}"
        deadline = clock.awake() + seconds
        api.post("projects/create", project=project, name=project, visibility="private")
        try:
            task, failed = self._submit(project, sources, seconds)
            _await(api, task, clock.awake() + seconds if self._by_file else deadline)
            results.fetch(api, project, sources, output, failed)
        finally:
            self._delete(project)

    def read(self, output: Path) -> Report:
        report = results.read(output)
        rules = {own.rule for own in report.findings if not own.path or own.rule in _OF_ALL_FILES}
        if self._by_file and rules:
            raise UserError(
                f"SonarQube's rule {min(rules)} judges a whole project, which a scan by file would "
                "get wrong; set `sonarqube: {scan: whole}`, or take the rule out of the profile"
            )
        return report

    @cached_property
    def _api(self) -> SonarApi:
        if not self._address:
            return sharing.borrow()
        token = credential(self._variable, f"a user token for {self._address}")
        return SonarApi(self._address, token)

    @cached_property
    def _version(self) -> str:
        return str(self._api.get("system/status")["version"])

    @property
    def _cli(self) -> tools.Artifact:
        return _scanner_for(self._version) if self._address else CLI

    def _server(self) -> Mapping[str, Any]:
        if not self._address:  # Known without starting it.
            return {"application": server.APPLICATION, "profile": "Sonar way"}
        profile = self._profile()
        return {
            "version": self._version,
            "profile": {k: profile.get(k) for k in ("key", "name", "activeRuleCount")},
            "rules_updated": profile.get("rulesUpdatedAt"),
        } | ({"terms": self.terms} if self._by_file else {})

    def _profile(self) -> Any:
        profiles = self._api.get("qualityprofiles/search", language="java", defaults="true")
        if not profiles["profiles"]:
            raise UserError(
                f"{self._address} has no quality profile for Java; install its analyzer"
            )
        return profiles["profiles"][0]

    def _submit(self, project: str, sources: Path, seconds: float) -> tuple[str, list[str]]:
        """Run the scanner, and return the id of the server's task and the files it gave up on."""
        api, scratch = self._api, sources.parent
        (scratch / "classes").mkdir()
        properties = {
            "sonar.host.url": api.address,
            "sonar.projectKey": project,
            "sonar.working.directory": scratch / "work",
            "sonar.java.binaries": scratch / "classes",  # required, though it may be empty
        } | self.properties
        trust = [] if api.private else tools.java_trust(tools.install(java.ENVIRONMENT))
        jar = next(java.install(self._cli).glob("lib/*.jar"))
        size = sum(file.stat().st_size for file in sources.rglob("*.java"))
        options = java.OPTIONS + (_LONG_RUN if size > _LONG_RUN_BYTES else ())
        command = [
            *(str(java.java()), *options, *trust, "-Djava.awt.headless=true"),
            *(f"-Djava.io.tmpdir={scratch}", "-jar", str(jar)),
            *(f"-D{name}={value}" for name, value in properties.items()),
        ]
        variables = java.VARIABLES | {
            "SONAR_TOKEN": api.token,
            "SONAR_USER_HOME": str(platformdirs.user_cache_path("agentdebt") / "sonar"),
            # From 10.6 on, the analysis runs in a second JVM.
            "SONAR_SCANNER_JAVA_OPTS": " ".join(options),
        }
        steps = _CURRENT_FILE if self._by_file else None
        ended = process.run(command, sources, seconds, variables, steps)
        ended = ended._replace(said=api.hide(ended.said).replace(f"{sources}/", ""))
        if ended.status:
            raise ScanError(f"the scanner stopped with status {ended.status}: {_cause(ended)}")
        report = (scratch / "work/report-task.txt").read_text().splitlines()
        task = next(line.partition("=")[2] for line in report if line.startswith("ceTaskId="))
        return task, sorted(set(_GAVE_UP.findall(ended.said)))

    def _delete(self, project: str) -> None:
        try:
            self._api.post("projects/delete", project=project)
        except UserError:
            if self._address:
                user_messages.warn(
                    f"the project {project} is left on {self._address}; delete it there"
                )
            raise


def _scanner_for(server_version: str) -> tools.Artifact:
    """Return a scanner that the server takes. Community Build 25.12 is as old as Server 2025.6."""
    numbers = [int(number) for number in re.findall(r"\d+", server_version)]
    return NEWER_CLI if numbers >= [2025, 6] or [25, 12] <= numbers < [2000] else CLI


def _await(api: SonarApi, task: str, deadline: float) -> None:
    while (found := api.get("ce/task", id=task)["task"])["status"] in ("PENDING", "IN_PROGRESS"):
        if clock.awake() > deadline:
            raise ScanError(process.TIMEOUT)
        time.sleep(_POLL_SECONDS)
    if found["status"] != "SUCCESS":
        words = api.hide(found.get("errorMessage", "no message"))[:300]
        raise ScanError(f"SonarQube's task ended as {found['status']}: {words}")


def _cause(ended: process.Ended) -> str:
    """Return the text of the scanner's first error, since its last lines are only advice."""
    first = re.search(r"\bERROR\b:?(.*(\n[^\t\n].*)*)", ended.said)
    return " ".join(first[1].split())[:300] if first else ended.last_words
