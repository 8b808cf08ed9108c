"""The text of a project's tasks, as far as it may be published.

An agent is given an issue as it stood before the fix, and so perhaps with lines that its author has
since removed. Those stay out of an archive, as do addresses and secrets.
"""

import re
from collections import Counter
from functools import cached_property
from pathlib import Path

from agentdebt.archive.privacy import E_MAIL
from agentdebt.archive.secrets import secrets_in
from agentdebt.code.analyzers.facts import facts_of
from agentdebt.code.analyzers.terms import Terms, methods_in, terms, unpack
from agentdebt.code.sources import Sources
from agentdebt.core.git.store import Store
from agentdebt.core.tables.table import Row, Table
from agentdebt.replay.tables.stages import ISSUES, REPORTED, TASKS
from agentdebt.replay.tasks.markup import readable_text
from agentdebt.replay.tasks.tasks import eligible
from agentdebt.study.tables import TableFile

# The gap holds no letter, which the BM25 reference would take for a search term.
GAP = "[…]"

_TEXT = ("title", "description")
_WORD = re.compile(r"\w+")


class TaskTexts:
    """A project's tasks, and the text of each that may be published."""

    def __init__(self, project: str) -> None:
        self._project = project
        tasks = TASKS.stream(self._file(TASKS), ["issue", "excluded", "base_tree"])
        self.issues = {task["issue"]: task["base_tree"] for task in eligible(tasks)}

    @cached_property
    def edited_out(self) -> dict[str, set[str]]:
        """Return, by issue, the lines that agents saw but the tracker no longer shows."""
        columns = ["issue", *_TEXT]
        reported = REPORTED.stream(self._file(REPORTED), columns)
        today = {
            row["issue"]: _words(_text(row)) for row in reported if row["issue"] in self.issues
        }
        found = {}
        for row in ISSUES.stream(self._file(ISSUES), columns):
            if now := today.get(row["issue"]):
                lines = _text(row).split("\n") if _words(_text(row)) != now else ()
                if gone := {line for line in lines if _words(line) not in now}:
                    found[row["issue"]] = gone
        return found

    def published(self, issue: Row) -> Row:
        """Return a task's row with gaps in place of removed lines, addresses and secrets.

        The missing terms that also occur in the base's code are listed at the end, so that a search
        for the text still finds the same methods.
        """
        gone, secrets = self.edited_out.get(issue["issue"], ()), secrets_in(_text(issue))

        def word(match: re.Match[str]) -> str:
            is_private = E_MAIL.search(match[0]) or any(secret in match[0] for secret in secrets)
            return GAP if is_private else match[0]

        def with_gaps(text: str) -> str:
            lines = text.split("\n")
            return "\n".join(GAP if line in gone else re.sub(r"\S+", word, line) for line in lines)

        kept = issue | {name: issue[name] and with_gaps(issue[name]) for name in _TEXT}
        sought = terms(readable_text(issue))
        if terms(readable_text(kept)) - sought:  # A gap has cut a tag, whose rest would be text.
            kept |= dict.fromkeys(_TEXT, GAP)
        if lost := sought - terms(readable_text(kept)):
            listed = " ".join(sorted(self._in_the_code(lost, issue["issue"]).elements()))
            kept["description"] = f"{kept['description'] or ''}\n\n{GAP} {listed}"
        return kept

    def _in_the_code(self, wanted: Counter[str], issue: str) -> Counter[str]:
        cache = Path("resources/cache/facts", self._project)
        with Store(f"results/projects/{self._project}/store.git") as store:
            sources = Sources(store)
            blobs = [file.blob for file in sources.files(self.issues[issue])]
            facts = facts_of(blobs, Terms(sources.language), store, cache)
        methods = (packed for own in facts.values() for _, packed in methods_in(own))
        found = {term for packed in methods for term in wanted.keys() & unpack(packed)}
        return Counter({term: wanted[term] for term in found})

    def _file(self, table: Table) -> str:
        return TableFile(table, {"project": self._project}).path


def _text(issue: Row) -> str:
    return "\n".join(issue[name] or "" for name in _TEXT)


def _words(text: str) -> str:
    """Return a text's bare words, between spaces so that none matches inside another."""
    return " ".join(["", *_WORD.findall(text), ""])
