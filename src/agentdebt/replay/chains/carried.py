"""The histories that a model's independent patches make, which need no model."""

from collections.abc import Callable, Iterator, Sequence

from agentdebt.core.tables.table import Row
from agentdebt.replay.chains.account import Account, account_of
from agentdebt.replay.chains.carrier import Carrier, Offer
from agentdebt.replay.tables.chains import FILE_WINS, FIX_WINS, HUNK_WINS
from agentdebt.replay.tasks.tasks import eligible
from agentdebt.replay.verification.verdicts import PASSES

_WORKING: dict[str, Callable[[Row], bool]] = {
    "compiling": lambda row: bool(row["compiles"]),
    "passing": lambda row: row["verdict"] == PASSES,
}


def carried_accounts(
    carrier: Carrier,
    tasks: Sequence[Row],
    releases: Sequence[Row],
    patches: Sequence[Row],
    verdicts: Sequence[Row],
    working: Sequence[str],
) -> Iterator[tuple[str, Account]]:
    """Yield each variant with its account, for one model.

    `working` names the variants that go by the verdicts, and that the study has.
    """
    bases = {task["issue"]: task["base_tree"] for task in eligible(tasks)} if releases else {}
    offers = {
        patch["issue"]: carrier.offer_of(bases[patch["issue"]], patch)
        for patch in patches
        if patch["issue"] in bases
    }
    usual = account_of(carrier, tasks, releases, offers)
    yield FILE_WINS, usual
    for policy in (HUNK_WINS, FIX_WINS):
        yield policy, account_of(carrier, tasks, releases, offers, policy)
    for name in working:
        good = {row["issue"] for row in verdicts if _WORKING[name](row)}
        kept: dict[str, Offer] = {
            issue: own if isinstance(own, str) or issue in good else f"not_{name}"
            for issue, own in offers.items()
        }
        yield name, usual if kept == offers else account_of(carrier, tasks, releases, kept)
