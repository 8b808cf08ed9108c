"""Choosing the release that stands in for a snapshot which was never released.

A repository of packages gives no dates, but the project's earlier POMs show what there was then.
"""

import re
from collections.abc import Collection

from agentdebt.core.git.store import Store

_VERSIONED = re.compile(r"<artifactId>([\w.-]+)</artifactId>\s*<version>([\w.-]+)</version>")
_WITH_MERGES = "--full-history", "-m"


def named_earlier(store: Store, path: str, blob: str, artifacts: Collection[str]) -> list[str]:
    """Return each `artifact:version` of these artifacts that a POM had up to this version of it."""
    finding = "log", "--all", *_WITH_MERGES, "--no-patch", "--format=%H", f"--find-object={blob}"
    commits = store.git(*finding, "--date-order", "--", path).decode().split()
    if not commits:  # A fix that was replayed on another base may have made it.
        return []
    listing = "log", *_WITH_MERGES, "--raw", "--no-abbrev", "--format=", commits[-1]
    changes = store.git(*listing, "--", path).decode(errors="replace")
    blobs = set(re.findall(r"(?m)^:\d+ 100\d+ \w+ (\w+)", changes))
    texts = (store.read(own).decode(errors="replace") for own in blobs)
    named = {pair for text in texts for pair in _VERSIONED.findall(text) if pair[0] in artifacts}
    return sorted({f"{name}:{version.removesuffix('-SNAPSHOT')}" for name, version in named})
