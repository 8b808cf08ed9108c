"""How a server prices and grades what no single file shows."""

import re
from typing import Any

from agentdebt.code.analyzers.scanners.sonarqube.api import SonarApi

# The two rules that look at other files. The first is not in the profile Sonar way.
DUPLICATED_BLOCKS, EMPTY_PACKAGE = "common-java:DuplicatedBlocks", "java:S4032"

_GRID, _COST = "sonar.technicalDebt.ratingGrid", "sonar.technicalDebt.developmentCost"
_MINUTES = {"d": 8 * 60, "h": 60, "min": 1}


def terms_of(api: SonarApi, profile: str) -> dict[str, Any]:
    """Return the bounds of the ratings A to D, the cost of a line, and the rules across files.

    A rule is listed only if the profile has it.
    """
    listed = api.get("settings/values", keys=f"{_GRID},{_COST}")["settings"]
    settings = {setting["key"]: setting["value"] for setting in listed}
    rules = {}
    for key in (DUPLICATED_BLOCKS, EMPTY_PACKAGE):
        found = api.get(
            "rules/search", qprofile=profile, activation="true", rule_key=key, f="actives,remFn"
        )
        for rule in found["rules"]:
            rules[key] = {
                "severity": found["actives"][key][0]["severity"],
                "minutes": _minutes(rule.get("remFnBaseEffort", "")),
                "minutes_each": _minutes(rule.get("remFnGapMultiplier", "")),
            }
    return {
        "grid": [float(bound) for bound in settings[_GRID].split(",")],
        "minutes_per_line": float(settings[_COST]),
        "rules": rules,
    }


def _minutes(effort: str) -> int:
    """Read an effort such as `1h30min`."""
    return sum(int(n) * _MINUTES[unit] for n, unit in re.findall(r"(\d+)\s*(d|h|min)", effort))
