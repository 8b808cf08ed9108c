"""The key that says how to read a date such as 01/02/2017."""

from typing import Literal

DateOrder = Literal["day_first", "month_first"]
