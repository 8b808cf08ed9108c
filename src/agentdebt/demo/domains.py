"""The synthetic projects' subjects and conventions, and the scripted authors' names."""

from dataclasses import dataclass

PEER, TANGLED, ASTRAY = MODELS = ("synthetic-peer", "synthetic-tangled", "synthetic-astray")
# The Field study's agents; and its repositories, with how a pull request lands in each.
CAREFUL, BULKY, HASTY = "synthetic-careful", "synthetic-bulky", "synthetic-hasty"
LANDINGS = {
    **dict.fromkeys(("almanac", "atlas"), "merge"),
    **dict.fromkeys(("beacon", "buoy"), "squash"),
    **dict.fromkeys(("chart", "compass"), "rebase"),
}


@dataclass(frozen=True)
class Domain:
    """A synthetic project's vocabulary, issue tracker, tag format, folders and test framework."""

    name: str
    things: tuple[str, ...]
    quantities: tuple[str, ...]
    issues: str  # `jira`, `github` or `swe-bench`
    tag: str  # a format for the version
    production: str = "src/main/java"
    tests: str = "src/test/java"
    module: str = ""  # the folder of its one Maven module, if it has a parent
    junit: int = 4


DOMAINS = (
    Domain(
        "lending", ("Book", "Member", "Branch"), ("fine", "renewal", "hold"), "jira", "lending-{}"
    ),
    Domain("parcels", ("Parcel", "Route", "Depot"), ("weight", "delay", "charge"), "jira", "v{}"),
    Domain(
        "payroll",
        ("Shift", "Team", "Contract"),
        ("wage", "hour", "deduction"),
        "jira",
        "PAYROLL_{}",
        production="src/java",
        tests="test/unit",
    ),
    Domain(
        "orchard",
        ("Tree", "Plot", "Crate"),
        ("harvest", "cost", "rainfall"),
        "jira",
        "rel/{}",
        junit=5,
    ),
    Domain("ferries", ("Vessel", "Port", "Crossing"), ("fare", "seat", "load"), "github", "v{}"),
    Domain(
        "metering",
        ("Meter", "Tariff", "Account"),
        ("reading", "rate", "credit"),
        "github",
        "metering-parent-{}",
        module="core",
    ),
    Domain(
        "kitchen", ("Recipe", "Menu", "Order"), ("portion", "price", "minute"), "swe-bench", "{}"
    ),
    Domain(
        "tickets",
        ("Venue", "Event", "Booking"),
        ("fee", "refund", "sale"),
        "swe-bench",
        "v{}",
        junit=5,
    ),
)
