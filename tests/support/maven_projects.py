"""Tiny synthetic Java projects, each with a fix and some patches, and the verdicts on them.

As a program, it judges a pickled task, for a test that needs another kind of machine.
"""

import pickle
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from repositories import Repository

from agentdebt.code.builds.config import BuildKeys, TestLimits
from agentdebt.code.builds.registry import open_workshop
from agentdebt.code.builds.workbench import Trees
from agentdebt.code.sources import open_sources
from agentdebt.replay.verification import judge
from agentdebt.replay.verification.project import Settings, open_verifier

JUNIT_4 = "junit:junit:4.13.2:test"


def tags(**contents):
    return "".join(f"<{name}>{content}</{name}>" for name, content in contents.items())


def coordinates(artifact):
    """The elements for `group:name:version`, which a scope and a type may follow."""
    names = "groupId", "artifactId", "version", "scope", "type"
    return tags(**dict(zip(names, artifact.split(":"), strict=False)))


def plugin(artifact, goal=None, **configuration):
    runs = tags(executions=tags(execution=tags(goals=tags(goal=goal)))) if goal else ""
    return tags(plugin=coordinates(artifact) + runs + tags(configuration=tags(**configuration)))


def pom(*libraries, name="shop", version="1", **parts):
    needed = "".join(tags(dependency=coordinates(library)) for library in libraries)
    own = tags(modelVersion="4.0.0") + coordinates(f"invalid.synthetic:{name}:{version}")
    return tags(project=own + tags(dependencies=needed, **parts))


def modules(*names):
    listed = "".join(tags(module=name) for name in names)
    return pom(name="all", packaging="pom", modules=listed)


def java(source, root="src/main/java", imports=""):
    """A file of the package `shop`, named after the first type that it declares."""
    name = re.search(r"(?:class|interface|enum|record) (\w+)", source)[1]
    lines = "".join(f"import {own};\n" for own in imports.split(", ") if own)
    return {f"{root}/shop/{name}.java": f"package shop;\n{lines}public {source}\n"}


def junit(source, module="", imports="org.junit.*, static org.junit.Assert.*"):
    return java(source, f"{module}src/test/java", imports)


def cart(total, name='"cart"', more="", root="src/main/java", imports=""):
    """The class with the bug. `total` is an expression, or else statements."""
    body = total if total.endswith((";", "}")) else f"return {total};"
    source = f"""class Cart {{
    public static int total(int price, int count) throws Exception {{ {body} }}
    public static String name() {{ return {name}; }}
    {more}
}}"""
    return java(source, root, imports)


def cart_test(tests="", module=""):
    named = '@Test public void hasAName() { assertEquals("cart", Cart.name()); }'
    return junit(f"class CartTest {{ {named} {tests} }}", module)


MULTIPLIES = (
    "@Test public void multiplies() throws Exception { assertEquals(6, Cart.total(2, 3)); }"
)
SHOP = {"pom.xml": pom(JUNIT_4)} | cart("price + count") | cart_test()
FIX = cart("price * count") | cart_test(MULTIPLIES)
RIGHT, WRONG = "count * price", "price - count"


class Task:
    """A base, its fix and its patches by name. A file that is a `Path` is a symbolic link."""

    def __init__(self, folder, base=SHOP, fix=FIX, cache=None, earlier=None, **patches):
        repository = Repository(folder / "clone")
        self.cache = cache or folder / "cache"

        def variant(files):
            links = {name: own for name, own in files.items() if isinstance(own, Path)}
            for name, target in links.items():
                (link := repository.path / name).parent.mkdir(parents=True, exist_ok=True)
                link.unlink(missing_ok=True)
                link.symlink_to(target)
            return repository.variant({n: own for n, own in files.items() if n not in links})

        if earlier:
            repository.commit(earlier)
        self.trees = Trees(repository.tree(base), variant(fix))
        self.patches = {name: variant(files) for name, files in patches.items()}
        with repository.store() as store:
            self.store = store.path

    def rows(
        self, depth="suite", build=None, limits=None, listed=(), only=None, runs=1, start=None
    ):
        """Each author's row, without missing columns. Steady tests need only one run.

        `start` names the patch whose tree the others started from, as in a chain.
        """
        settings = Settings(depth, BuildKeys(**build or {}), TestLimits(**limits or {}))
        task = {"issue": "1", "base_tree": self.trees.base, "human_tree": self.trees.human}
        names = self.patches if only is None else only
        shared = {"status": "applied", "parent": start and self.patches[start]}
        patches = {name: {"tree": self.patches[name]} | shared for name in names}
        with (
            mock.patch.object(judge, "RUNS", runs),
            open_sources(self.store, {}) as sources,
            open_verifier(sources, settings, self.cache) as verifier,
        ):
            rows = verifier.rows(task, patches, listed)
        return {
            row["model"]: {k: v for k, v in row.items() if v is not None and k not in _KEY}
            for row in rows
        }

    def rows_under(self, command, **settings):
        """The rows as a process finds them that this command starts, or else what it printed."""
        done = subprocess.run(
            [*command, sys.executable, __file__],
            input=pickle.dumps((self, settings)),
            capture_output=True,
            cwd=self.store.parent,
        )
        return done.stderr.decode() if done.returncode else pickle.loads(done.stdout)

    @contextmanager
    def workbench(self, **build):
        with (
            open_sources(self.store, {}) as sources,
            open_workshop(sources, BuildKeys(**build), TestLimits(), self.cache) as workshop,
        ):
            yield workshop.workbench(self.trees)


_KEY = "issue", "model"


def verdicts(rows):
    return {author: row["verdict"] for author, row in rows.items()}


if __name__ == "__main__":
    task, settings = pickle.load(sys.stdin.buffer)
    pickle.dump(task.rows(**settings), sys.stdout.buffer)
