"""Synthetic histories with tasks and releases, through which patches are carried."""

from contextlib import contextmanager
from functools import cached_property

from repositories import Repository

from agentdebt.code.languages.choice import record
from agentdebt.code.sources import Sources
from agentdebt.replay.chains.account import account_of
from agentdebt.replay.chains.carrier import Carrier
from agentdebt.replay.chains.landings import find_steps
from agentdebt.replay.patches.patches import Attempt, assess


class Story(Repository):
    """A repository that notes its fixes, one model's patches for them, and its releases."""

    def __init__(self, path):
        super().__init__(path)
        self.tasks, self.patched, self.releases = [], {}, []

    def fix(self, issue, files, patch=None):
        """Commit the human's fix. `patch` is the model's version of files of its base."""
        task = {"issue": issue, "base": self.head(), "base_tree": self.tree(), "excluded": None}
        if patch is not None:
            self.patched[issue] = self.aside(patch)
        self.tasks.append(task | {"human_tree": self.tree(files), "release": None})

    def aside(self, files):
        """The tree of HEAD with these files, on a branch of its own."""
        branch = self.git("branch", "--show-current").strip()
        self.git("switch", "--create", f"aside-{len(self.git('branch').split())}")
        tree = self.tree(files)
        self.git("switch", branch)
        return tree

    def head(self):
        return self.git("rev-parse", "HEAD").strip()

    def release(self):
        tag = f"v{len(self.releases) + 1}.0"
        self.git("tag", tag)
        about = {"position": len(self.releases), "commit": self.head(), "tree": self.tree()}
        self.releases.append({"tag": tag} | about)
        for task in self.tasks:
            task["release"] = task["release"] or tag

    @contextmanager
    def closing(self):
        yield
        for store in self.stores:
            store.__exit__()

    @cached_property
    def opened(self):
        record(store := self.store(), None)
        return Sources(store)

    @cached_property
    def steps(self):
        return find_steps(self.opened, self.tasks, self.releases)

    def carried(self, policy="file_wins", patched=None):
        """The account of the model's history, or of one with these trees by issue."""
        patched = patched or self.patched
        attempts = [(t, Attempt(patched.get(t["issue"]), "missing")) for t in self.tasks]
        carrier = Carrier(self.opened, self.steps)
        offers = {
            task["issue"]: carrier.offer_of(task["base_tree"], row)
            for task, row in zip(self.tasks, assess(self.opened, attempts).patches, strict=True)
        }
        account = account_of(carrier, self.tasks, self.releases, offers, policy)
        account.releases.sort(key=lambda row: row["position"])
        return account

    def differing(self, release):
        """The text of each file in which a history's release differs, or None if it lacks it."""
        store = self.opened.store
        pairs = store.changes(release["human_tree"], release["tree"], renames=False)
        return {(new or old).path: new and store.read(new.blob).decode() for old, new in pairs}
