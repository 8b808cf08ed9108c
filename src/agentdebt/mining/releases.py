"""Releases from tags: the first final tag of each major.minor, in version order."""

import re
from collections.abc import Iterable
from datetime import date

from agentdebt.git.command import readable
from agentdebt.git.store import Commit, Store
from agentdebt.tables.table import Row

# Digits that belong to the project's name (log4j-2.1, MATH3_3_1) are not the version's.
_VERSION = re.compile(r"(?:^|[-_/ ])(?:[vV]|[rR]|rel|release|version)?(\d+(?:[._]\d+)+)(.*)")
_FINAL = re.compile(r"([-._]?(final|release|ga))?", re.IGNORECASE)


def classify_tags(store: Store, cutoff: date | None) -> list[Row]:
    """Every tag, with its position among the releases or the reason that it has none."""
    rows: list[Row] = []
    finals: list[tuple[tuple[int, ...], Commit, str]] = []
    listed = store.git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/tags")
    for tag in readable(listed).splitlines():
        match = _VERSION.search(tag)
        if not match or not _FINAL.fullmatch(match[2]):
            rows.append({"tag": tag, "excluded": "not_final" if match else "no_version"})
        elif commit := store.commit(f"refs/tags/{tag}"):
            numbers = [int(number) for number in re.split("[._]", match[1])]
            finals.append(((*numbers, 0, 0)[:4], commit, tag))
        else:
            rows.append({"tag": tag, "excluded": "not_a_commit"})
    released: dict[tuple[int, ...], tuple[int, ...]] = {}
    for version, commit, tag in sorted(finals, key=lambda f: (f[0], f[1].date, f[2])):
        if first := released.get(version[:2]):
            row: Row = {"excluded": "duplicate_version" if version == first else "patch_release"}
        elif not store.git("merge-base", "HEAD", commit.id, ok=(0, 1)):
            row = {"excluded": "unrelated_history"}
        elif cutoff and commit.date.date() >= cutoff:
            row = {"excluded": "after_cutoff"}
        else:
            row = {"position": len(released), "commit": commit.id, "tree": commit.tree}
            released[version[:2]] = version
        rows.append(row | {"tag": tag})
    return rows


def releases_among(tags: Iterable[Row]) -> list[Row]:
    return sorted((tag for tag in tags if not tag.get("excluded")), key=lambda tag: tag["position"])


class Timeline:
    """The first release that contains a commit."""

    def __init__(self, store: Store, tags: Iterable[Row]) -> None:
        self._releases = releases_among(tags)
        self._first: dict[str, int] = {}
        earlier = ""
        for position, release in enumerate(self._releases):
            new = store.git("rev-list", "--stdin", stdin=f"{release['commit']}\n{earlier}".encode())
            self._first |= dict.fromkeys(new.decode().split(), position)
            earlier += f"^{release['commit']}\n"

    def containing(self, commits: Iterable[str]) -> str | None:
        never = len(self._releases)
        return self._tag(max(self._first.get(commit, never) for commit in commits))

    def following(self, base: str) -> str | None:
        """For a fix that is known only as a patch: the first release made after its base."""
        position = self._first.get(base)
        if position is None:
            return None
        return self._tag(position + (self._releases[position]["commit"] == base))

    def _tag(self, position: int) -> str | None:
        return self._releases[position]["tag"] if position < len(self._releases) else None
