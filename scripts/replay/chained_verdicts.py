"""Write the verdicts on the steps of each of one project's chains."""

from agentdebt.core.runtime.jobs import job
from agentdebt.replay.tables.chains import CHAINED_VERIFICATION
from agentdebt.replay.tables.verification import VERIFIED
from agentdebt.replay.verification.imported import RUN

with job(snakemake):
    rows = [row | {"source": RUN} for share in snakemake.input for row in VERIFIED.rows(share)]
    for file, names in CHAINED_VERIFICATION.locate(snakemake.output):
        CHAINED_VERIFICATION.write((row for row in rows if row["model"] == names["model"]), file)
