"""Keeping in the ledger the comments of pull requests that are merged while the webhook runs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agentdebt.core.ledger.snapshots import ApiPage, ApiPages, latest_snapshot
from agentdebt.review.comment import Comment
from agentdebt.review.corpus import defect
from agentdebt.review.threads import from_item


class Merged:
    def __init__(self, ledger: Path, api: str, repository: str) -> None:
        self._repository, self._source = repository, f"{api}/repos/{repository}/merged"
        self._folder = latest_snapshot(ledger, self._source)

    def __iter__(self) -> Iterator[Comment]:
        for folder in sorted(self._folder.glob("[0-9]*")):
            yield from self.of(int(folder.name))

    def add(self, number: int, items: list[Any]) -> None:
        self._pages(number).fill(lambda _: iter([ApiPage(items, None)]))

    def of(self, number: int) -> list[Comment]:
        """Return the usable comments that are stored for one pull request."""
        items = (item for page in self._pages(number) for item in page.items)
        found = (from_item(self._repository, item) for item in items)
        return [own for own in found if isinstance(own, Comment) and not defect(own)]

    def _pages(self, number: int) -> ApiPages:
        return ApiPages(self._folder / str(number), self._source)
