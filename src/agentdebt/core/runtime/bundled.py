"""Where the workflow's own files lie, in a wheel or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[2]
WORKFLOW = _PACKAGE / "workflow" if (_PACKAGE / "workflow").exists() else _PACKAGE.parents[1]
