# Where Snakemake would rerun too little or too much. This amends the rules above.

import os

from agentdebt.library import code_digest

# Snakemake keeps past settings in its own folder. Without it, a changed one would go unnoticed.
MEMORY = Path(".snakemake/began")
DOWNLOADS = {"clone", "download", "field_download"}
# What is due while `plan` is pending stays due, unless it asks for the plan itself.
AFTER_ATTEMPTS = {"localize", "measure_built_in", "measure_pmd", "scan", "scan_batch"}
AFTER_ATTEMPTS |= {"gather_scans", "localization", "debt", "trajectories", "hypotheses"}
AFTER_ATTEMPTS |= {"measure_diff", "stability", "attrition", "cases", "report"}
AFTER_ATTEMPTS |= {"audit_sample", "audit_pages", "audit_labels", "audit"}


def code_of(stage):
    script = ROOT / "scripts" / Path(stage.script).name
    return lambda wildcards: code_digest(script)


def after_the_plan(wildcards):
    wait_for(checkpoints.plan)
    return []


if not MEMORY.exists():
    MEMORY.parent.mkdir(exist_ok=True)
    MEMORY.touch()

# What waits for a checkpoint asks for its first output alone, and would start without the others.
for planning in (rules.plan, rules.plan_scans):
    if IS_A_RUN and STUDY.projects and not all(map(os.path.exists, planning.output)):
        Path(planning.output[0]).unlink(missing_ok=True)

for stage in workflow.rules:
    if stage.script and stage.name not in DOWNLOADS:
        stage.set_input(memory=lambda wildcards: str(MEMORY))
        # An attempt's files are copies from the ledger, where its key alone decides.
        if not stage.name.startswith("attempt"):
            stage.set_params(code=code_of(stage))
    if STUDY.live and stage.name in AFTER_ATTEMPTS:
        stage.set_input(after_the_plan)
