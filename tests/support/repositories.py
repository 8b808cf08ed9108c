"""Small git histories, built commit by commit."""

import os
import subprocess

from agentdebt.code.sources import Sources
from agentdebt.core.git.clone import create_store
from agentdebt.core.git.command import ISOLATED


class Repository:
    """A real repository with a work tree, as a user would have."""

    def __init__(self, path):
        self.path = path
        self.date = "2019-06-01T12:00:00Z"
        self.stores = []
        path.mkdir()
        self.git("init", "--initial-branch=main")

    def git(self, *arguments):
        identity = {
            f"GIT_{who}_{field}": value
            for who in ("AUTHOR", "COMMITTER")
            for field, value in (
                ("NAME", "Test"),
                ("EMAIL", "t@example.invalid"),
                ("DATE", self.date),
            )
        }
        done = subprocess.run(
            ["git", *arguments],
            cwd=self.path,
            env=os.environ | ISOLATED | identity,
            capture_output=True,
            check=True,
        )
        return done.stdout.decode()

    def commit(self, files, message="Change"):
        """A file whose content is None is deleted."""
        for name, content in files.items():
            file = self.path / name
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD").strip()

    def tree(self, files=None):
        """The tree of HEAD, after committing any files."""
        if files is not None:
            self.commit(files)
        return self.git("rev-parse", "HEAD^{tree}").strip()

    def variant(self, files):
        """The tree of HEAD with these files, which stays off the branch."""
        self.git("switch", "--detach")
        tree = self.tree(files)
        self.git("switch", "main")
        return tree

    def store(self):
        destination = self.path.with_name(f"store-{len(self.stores)}.git")
        self.stores.append(create_store(self.path, destination))
        return self.stores[-1]

    def sources(self, globs=None):
        return Sources(self.store(), globs)
