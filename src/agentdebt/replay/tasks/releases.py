"""Releases from tags: the first final tag of each major.minor, in version order."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from itertools import pairwise

from agentdebt.core.git.store import Commit, Store
from agentdebt.core.runtime.user_messages import warn
from agentdebt.core.tables.table import Row
from agentdebt.replay.tasks.config import Releases
from agentdebt.replay.tasks.versions import Tag, series_of, versioned_tags

AFTER_CUTOFF = "after_cutoff"  # why a tag or an issue is left out
_YEAR = timedelta(days=365)  # A maintenance branch may overtake the next major by less.


def classify_tags(store: Store, cutoff: date | None, settings: Releases) -> list[Row]:
    """Return a row for every tag, with its position among the releases or why it has none."""
    rows: list[Row] = []
    finals: list[tuple[Tag, Commit]] = []
    for tag in versioned_tags(store, settings):
        if commit := None if tag.excluded else store.commit(tag.revision):
            finals.append((tag, commit))
        else:
            rows.append({"tag": tag.name, "excluded": tag.excluded or "not_a_commit"})
    finals.sort(key=lambda final: (final[0].version, final[1].date, final[0].name))
    while True:
        classified = _classified(store, finals, cutoff, settings.patch)
        pairs = _out_of_order(store, releases_among(classified))
        # A module or another product, tagged in the same history, would take the others' fixes.
        sizes = Counter(series_of(tag.name) for tag, _ in finals)
        series = ([*map(series_of, pair)] for pair in pairs if pairs[pair])
        mixed = (own for own in series if own[0] != own[1])
        if settings.tags or not (rivals := next(mixed, None)):
            break
        other = min(rivals, key=sizes.__getitem__)
        names = {tag.name for tag, _ in finals if series_of(tag.name) == other}
        rows += ({"tag": name, "excluded": "other_series"} for name in sorted(names))
        finals = [final for final in finals if final[0].name not in names]
    for earlier, later in pairs:
        warn(
            f"the release {earlier} is newer than the next one, {later}; if either is no release "
            "of the project, set `releases.pattern` or `releases.tags`"
        )
    return rows + classified


def _classified(
    store: Store, finals: list[tuple[Tag, Commit]], cutoff: date | None, with_patches: bool
) -> list[Row]:
    rows = []
    mainline = set(store.git("rev-list", "HEAD").decode().split())
    released: dict[tuple[int, ...], tuple[int, ...]] = {}
    for tag, commit in finals:
        line = tag.version if with_patches else tag.version[:2]
        if first := released.get(line):
            row: Row = {
                "excluded": "duplicate_version" if tag.version == first else "patch_release"
            }
        elif commit.id not in mainline and not store.git(
            "merge-base", "HEAD", commit.id, ok=(0, 1)
        ):
            row = {"excluded": "unrelated_history"}
        elif cutoff and commit.date.date() >= cutoff:
            row = {"excluded": AFTER_CUTOFF}
        else:
            row = {"position": len(released), "commit": commit.id, "tree": commit.tree}
            row["date"] = commit.date
            released[line] = tag.version
        rows.append(row | {"tag": tag.name})
    return rows


def _out_of_order(store: Store, releases: list[Row]) -> dict[tuple[str, str], bool]:
    """Find each release that contains the next, or is much newer than it.

    Return, by the pair of their tags, whether it contains the next.
    """
    pairs = {}
    for earlier, later in pairwise(releases):
        first, second = earlier["commit"], later["commit"]
        contained = first != second and store.contains(first, second)
        if contained or later["date"] < earlier["date"] - _YEAR:
            pairs[earlier["tag"], later["tag"]] = contained
    return pairs


def traced_releases(tasks: Iterable[Row], tags: Iterable[Row], evolution: bool) -> list[Row]:
    """Return the project's releases in order, or none if RQ3 is left out, or leaves it out."""
    is_traced = evolution and all(task["project_weight"] for task in tasks)
    return releases_among(tags) if is_traced else []


def warn_without_releases(project: str, tags: Sequence[Row]) -> None:
    """Say that no history can be followed, if none of the project's tags is a release."""
    if releases_among(tags):
        return
    why = "its clone has no tags; fetch them"
    if tags:
        ((reason, _),) = Counter(tag["excluded"] for tag in tags).most_common(1)
        example = max(tag["tag"] for tag in tags if tag["excluded"] == reason)
        key = "`cutoff`" if reason == AFTER_CUTOFF else "`releases.pattern` or `releases.tags`"
        why = f"tags such as {example} are left out as `{reason}`; set {key}"
    warn(
        f"{project} has no release, so no patch is carried or chained through its history: {why}, "
        "or add `evolution: false`"
    )


def releases_among(tags: Iterable[Row]) -> list[Row]:
    """Return the rows of the tags that are releases, in order."""
    return sorted((tag for tag in tags if not tag.get("excluded")), key=lambda tag: tag["position"])
