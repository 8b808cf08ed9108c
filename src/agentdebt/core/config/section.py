"""The base class of a study file's sections, and the types of key that they share."""

import re
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

NAME = r"[A-Za-z0-9][A-Za-z0-9._~-]*"

_ADDRESS = re.compile(r"[a-z][a-z0-9+]*://|[\w.-]+@[\w.-]+:")


class Unquoted(str):
    """A number, or a word such as `true` or `no`, typed without quotes. It is still text."""

    SPELLING = re.compile(
        r"(?i:true|false|yes|no|on|off)|[-+]?(\d+(_\d+)*(\.\d*)?|\.\d+)([eE][-+]?\d+)?"
    )

    def typed(self) -> bool | int | float:
        """Return what it stands for where no type is declared."""
        if self.lower() in ("true", "false"):
            return self.lower() == "true"
        if self.isalpha():  # As text, `no` would switch a chat template's option on.
            raise ValueError(f"`{self}` may be a switch or text; write true or false, or quote it")
        return float(self) if set(self) & set(".eE") else int(self)


def is_address(place: str) -> bool:
    """Return whether a place is a URL or `user@host:path`, and not a local path."""
    return bool(_ADDRESS.match(place))


def _beside_study(path: Path, info: ValidationInfo) -> Path:
    """Resolve a path against the study file's folder."""
    folder: Path = (info.context or {}).get("folder", Path())
    try:
        whole = (folder / path.expanduser()).resolve()
        whole.exists()  # It raises if the name is too long, or a folder is closed to us.
        return whole
    except (RuntimeError, OSError) as error:
        raise ValueError(f"this path leads nowhere ({error}); correct it") from None


def _address_or_path(place: str, info: ValidationInfo) -> str:
    return place if is_address(place) else str(_beside_study(Path(place), info))


def _refuse_other_addresses(place: str) -> str:
    if is_address(place) and not place.startswith(("http://", "https://")):
        raise ValueError("only http and https addresses can be read; give the file's path")
    return place


def _check_name(name: str) -> str:
    if not re.fullmatch(NAME, name):
        raise ValueError("use only letters, digits and . _ ~ -, and start with a letter or digit")
    return name


# These two messages do not repeat what was given, which may be a secret.
def _check_site(address: str) -> str:
    if "@" in address:
        raise ValueError(
            "an address must not hold credentials; remove them, and name the environment "
            "variable that holds your token with `token_env`, or a model's with `api_key_env`"
        )
    if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/[^\s?#]*)?", address):
        raise ValueError("give an address that starts with https:// or http:// and has no ? or #")
    return address.rstrip("/")


def _check_variable(name: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError(
            "give the name of an environment variable, in capitals, and not the token itself"
        )
    return name


def _read_date(given: Any) -> date | None:
    # Pydantic would take a bare number for seconds since 1970.
    try:
        return None if given in (None, "null") else date.fromisoformat(str(given))
    except ValueError:
        raise ValueError(
            f"`{given}` is not a date; write it like 2021-01-01, or null for none"
        ) from None


def shown_as(kind: str) -> WithJsonSchema:
    """Return an annotation that gives a key's type this name in the reference of keys."""
    return WithJsonSchema({"type": "string", "format": kind})


Day = Annotated[date | None, BeforeValidator(_read_date)]
DateOrder = Literal["day_first", "month_first"]  # how to read a date such as 01/02/2017
Site = Annotated[str, AfterValidator(_check_site), shown_as("address")]
Variable = Annotated[str, AfterValidator(_check_variable), shown_as("variable")]
Name = Annotated[str, AfterValidator(_check_name), shown_as("name")]
StudyPath = Annotated[Path, AfterValidator(_beside_study)]
AddressOrPath = Annotated[
    str, Field(min_length=1), AfterValidator(_address_or_path), shown_as("address or path")
]
FileOrAddress = Annotated[AddressOrPath, AfterValidator(_refuse_other_addresses)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
ONE_OR_MANY = BeforeValidator(lambda given: given if isinstance(given, list | None) else [given])


class Section(BaseModel):
    """A part of a study file, which refuses unknown keys.

    Its docstring and those of its keys are the text of docs/reference/keys.md.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        # Before the fields, so that a misspelt key is not reported as a missing one.
        refuse_unknown_keys(given, cls)
        return given


def short_for(key: str) -> BeforeValidator:
    """Return a validator that takes a bare value, in place of a section, for this key of it."""
    return BeforeValidator(lambda given: given if isinstance(given, dict | None) else {key: given})


def chosen_by_key(kinds: Mapping[str, type[Section]], advice: str) -> BeforeValidator:
    """Return a validator that picks a section's kind by which of these keys it has.

    A mistake is then reported only for the kind that was meant.
    """

    def choose(given: Any, info: ValidationInfo) -> Section:
        named = [key for key in given if key in kinds] if isinstance(given, dict) else []
        if len(named) == 1:
            return kinds[named[0]].model_validate(given, context=info.context)
        refuse_unknown_keys(given, *kinds.values())
        raise ValueError(advice)

    return BeforeValidator(choose)


def refuse_unknown_keys(given: Any, *sections: type[Section]) -> None:
    """Raise `UnknownKeyError` for the first given key that none of the sections has."""
    known = list(dict.fromkeys(key for section in sections for key in section.model_fields))
    for key in given if isinstance(given, dict) else ():
        if key not in known:
            raise UnknownKeyError(key, known)


class UnknownKeyError(ValueError):
    def __init__(self, key: str, known: list[str]) -> None:
        super().__init__(key)
        self.key, self.known = key, known
