"""The tables that say which patches compile and pass their tests."""

from dataclasses import replace

from agentdebt.core.tables.columns import ISSUE, MODEL
from agentdebt.core.tables.table import Table, flag, integer, text, texts

_FINDINGS = {
    "verdict": text(
        "`passes`, `regresses`, `fails`, `does_not_compile`, `compiles` or `unknown`; see "
        "[the verdicts](../method/verification.md#verdicts)."
    ),
    "compiles": flag("Whether its production code compiles; missing if that is not known."),
    "own_tests_compile": flag(
        "Whether the tests that it leaves compile, as far as the base's do; missing if not tried."
    ),
    "fix_tests_pass": flag("Whether it passes the deciding tests; missing if none was run."),
    "regressions": integer(
        "Other tests that the human's fix passes and this patch does not; missing if the suite was "
        "not run."
    ),
    "failing": texts("The first 100 tests, as `Class#method`, for which it fails or regresses."),
    "detail": text("The compiler's error, a failing test's message, or why there is no verdict."),
}

VERIFIED = Table(
    "projects/{project}/verified.parquet",
    "task and author, as compiled and tested by this workflow",
    key=ISSUE | MODEL,
    values=_FINDINGS
    | {
        "deciding_tests": texts(
            "In the human's row: the tests that the fix turns from failing to passing."
        )
    },
    written="verify",
    recomputed=False,
)

HUMAN_VERIFIED = replace(
    VERIFIED,
    path="projects/{project}/human_verified.parquet",
    one_row_per="task, with the human's row of `verified.parquet`; made for `agentdebt plan`",
    written=False,
)
