"""The trackers' timestamps."""

from datetime import UTC, datetime


def to_moment(timestamp: str | None) -> datetime | None:
    return in_utc(datetime.fromisoformat(timestamp)) if timestamp else None


def in_utc(moment: datetime) -> datetime:
    """To the second, like a commit's date. One without a zone is taken as UTC."""
    return moment.replace(tzinfo=moment.tzinfo or UTC, microsecond=0).astimezone(UTC)
