"""Filling templates, so that others' text stays text."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

# Controls, and characters without width. Some reorder the code around them.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u200b-\u200f\u2028-\u202e\u2060-\u206f"
    r"\ud800-\udfff\ufeff\U000e0000-\U000e007f]"
)


def render(package: str, template: str, **values: Any) -> Markup:
    """One of the package's templates, which may use those of this one."""
    return Markup(_environment(package).get_template(template).render(values))


def write(file: Path, package: str, template: str, **values: Any) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(render(package, template, **values), encoding="utf-8")


@cache
def _environment(package: str) -> Environment:
    return Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("agentdebt.core.pages")]),
        autoescape=True,
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


def _visible(value: Any) -> Any:
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    return _INVISIBLE.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", value.replace("\r\n", "\n"))
