"""Read the raters' sheets, and hand their disagreements to adjudication."""

from pathlib import Path

from agentdebt.core.rating.config import ADJUDICATION
from agentdebt.core.rating.consensus import consensus
from agentdebt.core.rating.handouts import Handouts
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.audit.handouts import write_handouts
from agentdebt.replay.audit.labels import as_rows, read_audit_sheets
from agentdebt.replay.tables.audit import DRAWN, LABELS

params, output = snakemake.params, snakemake.output
with job(snakemake):
    cases = DRAWN.rows(snakemake.input.drawn)
    labels = read_audit_sheets(params.sheets, cases, params.raters, params.seed)
    LABELS.write(as_rows(labels), output.labels)
    disputes = [c for c in cases if consensus(c["case"], labels, params.raters).raters_differ]
    to = Handouts(Path(output[0]).parent, params.seed, params.title)
    write_handouts(Path("results"), disputes, [ADJUDICATION], params.roles, to)
