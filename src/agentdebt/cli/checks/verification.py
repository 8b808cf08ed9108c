"""The check that patches can be compiled and tested, by a trial on a tiny synthetic project."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from agentdebt.cli.checks.diagnosis import Diagnosis, NonFatalError, check
from agentdebt.code.builds.config import BuildKeys
from agentdebt.code.builds.registry import open_workshop
from agentdebt.code.builds.workbench import Trees
from agentdebt.code.sources import open_sources
from agentdebt.core.git.command import git
from agentdebt.core.git.store import Store
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.verification.judge import TaskJudge
from agentdebt.replay.verification.verdicts import COMPILES, PASSES
from agentdebt.study.schema import Study

_POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>org.example</groupId><artifactId>trial</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source>
<maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency>
<groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope>
</dependency></dependencies></project>"""
_CODE = "class Trial {{ static int value() {{ return {}; }} }}"
_TEST = """public class TrialTest {{
    @org.junit.Test public void value() {{ org.junit.Assert.assertEquals({}, Trial.value()); }}
}}"""


def check_verification(study: Study) -> Iterator[Diagnosis]:
    """Try each kind of build that the study has: by Maven or by a command, and with each JDK."""
    builds = (project.build for project in study.projects.values())
    for jdk, by_maven in dict.fromkeys((build.jdk, not build.command) for build in builds):
        subject = "verify" + ("" if by_maven else ", command") + (f", Java {jdk}" if jdk else "")
        yield check(subject, _try_a_fix, study, BuildKeys(jdk=jdk), by_maven)


def _try_a_fix(study: Study, keys: BuildKeys, by_maven: bool) -> str:
    """Judge a fix as a run would. A project's own command needs that project, and is not run."""
    with tempfile.TemporaryDirectory(prefix="agentdebt-") as scratch:
        git("init", "--quiet", "--bare", path := Path(scratch, "store.git"))
        with (
            open_sources(path, {}) as sources,
            open_workshop(sources, keys, study.test_limits, Path(scratch, "cache")) as workshop,
        ):
            trees = Trees(*(_tree(sources.store, value, by_maven) for value in (1, 2)))
            is_tested = by_maven and study.verify != "compile" and not workshop.no_sandbox
            depth = "tests" if is_tested else "compile"
            row = TaskJudge(workshop.workbench(trees), trees, depth, ()).judge(trees.human)
    # Without a build there is no verdict, though javac says whether it compiles.
    if not row.get("compiles") or (
        by_maven and row["verdict"] != (PASSES if is_tested else COMPILES)
    ):
        why = row["detail"] or "its test did not pass"
        raise UserError(
            f"a fix that works got the verdict `{row['verdict']}` ({why}); check `test_limits` and "
            "Maven's mirror, or set `verify: false`"
        )
    if workshop.no_sandbox and study.verify != "compile":
        raise NonFatalError(f"a fix was compiled, but {workshop.no_sandbox}")
    if not by_maven:
        return "a fix was compiled; the project's own `command` was not tried"
    tested = ", and its test ran in the sandbox" if is_tested else ""
    return f"Maven resolved a build, a fix was compiled{tested}"


def _tree(store: Store, value: int, by_maven: bool) -> str:
    """Store the project in which both the code and its test have this value."""
    files = {"src/main/java/Trial.java": _CODE.format(value)}
    if by_maven:
        files |= {"pom.xml": _POM, "src/test/java/TrialTest.java": _TEST.format(value)}
    for path, text in files.items():
        blob = store.write(text.encode()).decode()
        store.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")
    return store.git("write-tree").decode().strip()
