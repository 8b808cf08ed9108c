"""Reading the ISO 8601 timestamps that trackers' APIs give."""

from datetime import UTC, datetime


def to_moment(timestamp: str | None) -> datetime | None:
    return in_utc(datetime.fromisoformat(timestamp)) if timestamp else None


def in_utc(moment: datetime) -> datetime:
    """Convert a time to UTC and cut it to the second, like a commit's. No zone means UTC."""
    return moment.replace(tzinfo=moment.tzinfo or UTC, microsecond=0).astimezone(UTC)
