"""The files from which this agentdebt can be installed again, in a checkout's layout."""

import re
import tomllib
from pathlib import Path

import agentdebt
from agentdebt.core.runtime.bundled import WORKFLOW

# A user edits these in a checkout: their own study, and their cluster's account. A wheel cannot be
# built without the files, so a comment takes their place.
LOCAL = ("config/config.yaml", "profiles/slurm/config.yaml")
LEFT_OUT = "# Left out of the archive, since this file may hold a user's own settings.\n"

_LIBRARY = Path(agentdebt.__file__).parent
_NO_LITTER = re.compile(r"(?!__pycache__)\w[\w.-]*", re.ASCII)


def source_files() -> dict[str, Path]:
    """Return the files by their names in a checkout. A wheel gives the same as its checkout."""
    build = tomllib.loads((WORKFLOW / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    wheel = build["targets"]["wheel"]
    local = {str(Path(name).parent) for name in LOCAL}.union(LOCAL)
    tops = {name: WORKFLOW / name for name in wheel["force-include"] if name not in local}
    tops |= {name: _LIBRARY.with_name(Path(name).name) for name in wheel["packages"]}
    found = {}
    for name, top in tops.items():
        for file in filter(Path.is_file, (top, *top.rglob("*"))):
            inner = file.relative_to(top)
            is_bundled = top == _LIBRARY and inner.parts[0] == "workflow"
            if all(map(_NO_LITTER.fullmatch, inner.parts)) and not is_bundled:
                found[(name / inner).as_posix()] = file
    return dict(sorted(found.items()))
