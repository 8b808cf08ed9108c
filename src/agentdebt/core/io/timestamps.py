"""Reading the ISO 8601 timestamps that trackers' APIs give."""

from datetime import UTC, datetime


def to_moment(timestamp: str | None) -> datetime | None:
    return in_utc(datetime.fromisoformat(timestamp)) if timestamp else None


def in_utc(moment: datetime) -> datetime:
    """Convert a time to UTC and cut it to the second, like a commit's. No zone means UTC."""
    if moment.microsecond or not moment.tzinfo:
        moment = moment.replace(tzinfo=moment.tzinfo or UTC, microsecond=0)
    return moment.astimezone(UTC)
