"""Reading dates as exports spell them, without ever guessing the order of day and month.

dateutil would misread them silently: with `dayfirst`, it takes 2017-02-03 for March; it turns
`GMT+2` into -02:00; and it completes `March 2020` with today's day.
"""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, time
from functools import cached_property, lru_cache

from agentdebt.core.config.section import DateOrder
from agentdebt.core.io.cells import NO, YES, term
from agentdebt.core.io.records import Record
from agentdebt.core.io.timestamps import in_utc
from agentdebt.core.runtime.user_messages import warn

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_DATE = re.compile(r"(?:[a-z]+, )?(\w+)[-/. ]+(\w+)[-/., ]+(\d+)(?:[, t]+(.+))?")
_TIME = re.compile(
    r"(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?(?:([ap])\.?m\.?)? ?(?:z|utc|gmt)?([+-][\d:]+)?"
)
_YEAR_LAST = re.compile(r"(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d{1,4})")
_SINCE_1970 = re.compile(r"(9\d{8}|1\d{9})(?:\d{3})?(?:\.\d+)?")  # seconds, or milliseconds
_NEVER = "0001-01-01"  # gh's closing date of an open issue
_FLAGS = YES | NO
_REMEMBERED = 100_000  # More than the seconds of a day, and the days of any project.


class _UnknownOrderError(Exception):
    pass


class Dates:
    """A reader of one project's dates, which infers their order from those that prove it.

    `spellings` gives all the project's dates, and is called only if one is ambiguous.
    """

    def __init__(self, order: DateOrder | None, spellings: Callable[[], Iterable[str]]) -> None:
        self._given, self._spellings = order, spellings
        self._reported: set[str] = set()

    def read(self, record: Record, field: str, names: Iterable[str]) -> datetime | None:
        """Return the date in the first of the columns `names` that has one, in UTC.

        An unknown spelling gives None, with one warning for each `field`.
        """
        spelling = date_cell(record, *names)
        if spelling is None:
            return None
        if self._given and _proven_order(spelling) not in (None, self._given):
            raise record.error(
                f"the date `{spelling}` contradicts `date_order: {self._given}`; correct either"
            )
        try:
            return in_utc(self._parse(spelling))
        except _UnknownOrderError:
            raise record.error(
                f"which number in `{spelling}` is the day? The project's other dates "
                "do not settle it; write `date_order: day_first` or `date_order: month_first` "
                "beside `file` in the study file"
            ) from None
        except (ValueError, OverflowError):
            if field not in self._reported:
                self._reported.add(field)
                warn(
                    f"{record.file}, {record.position}: `{spelling[:60]}` is no date in a known "
                    f"spelling, so such `{field}` dates are left missing; write them like "
                    "2020-12-31 or 2020-12-31T23:59:00Z"
                )
            return None

    def _parse(self, given: str) -> datetime:
        spelling = " ".join(given.lower().split())
        if spelling[:4].isdecimal():
            if stamp := _SINCE_1970.fullmatch(spelling):
                return datetime.fromtimestamp(int(stamp[1]), UTC)
            try:
                return datetime.fromisoformat(spelling.upper())
            except ValueError:
                pass
        if not (parts := _DATE.fullmatch(spelling)):
            raise ValueError(spelling)
        first, second, last, clock = parts.groups()
        if len(first) == 4 and first.isdecimal():
            year, month, day = first, second, last
        elif second.isalpha():
            day, month, year = first, second, last
        elif first.isalpha() or (int(first) == int(second) and len(last) == 4):
            month, day, year = first, second, last
        elif (_proven_order(given) or self._order) == "day_first":
            day, month, year = first, second, last
        else:
            month, day, year = first, second, last
        return datetime.combine(_day(year, month, day), _time(clock or "0:00"))

    @cached_property
    def _order(self) -> DateOrder:
        if self._given:
            return self._given
        proven = {order for spelling in self._spellings() if (order := _proven_order(spelling))}
        if len(proven) != 1:
            raise _UnknownOrderError
        return proven.pop()


def date_cell(record: Record, *names: str) -> str | None:
    """Return the text of the first of these fields that holds a date.

    It skips gh's flag `closed`, and the date by which gh means never.
    """
    for name in names:
        cell = name in record.fields and term(record, name)
        if cell and cell.lower() not in _FLAGS and not cell.startswith(_NEVER):
            return cell
    return None


def _proven_order(spelling: str) -> DateOrder | None:
    """Return the order of day and month, if a number above 12 proves it."""
    if not (numbers := _YEAR_LAST.match(spelling)):
        return None
    first, second, last = map(int, numbers.groups())
    may_start_with_year = last <= 31 and 2000 + first <= datetime.now(UTC).year  # 17/02/16
    if second <= 12 < first <= 31 and not may_start_with_year:
        return "day_first"
    return "month_first" if first <= 12 < second <= 31 else None


@lru_cache(_REMEMBERED)
def _day(year: str, month: str, day: str) -> date:
    pattern = "%y %m %d" if len(year) == 2 else "%Y %m %d"
    return datetime.strptime(f"{year} {_month(month)} {day}", pattern).date()


def _month(spelling: str) -> int:
    named = (number for number, name in enumerate(_MONTHS, 1) if name.startswith(spelling))
    return int(next(named, spelling) if len(spelling) >= 3 else spelling)


@lru_cache(_REMEMBERED)
def _time(clock: str) -> time:
    if not (parts := _TIME.fullmatch(clock)):
        raise ValueError(clock)
    hour, minute, second, half, offset = parts.groups("")
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    return time.fromisoformat(f"{hours:02}:{minute}:{second or '00'}{offset or 'Z'}")
