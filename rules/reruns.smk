# When a result is out of date. This amends the rules above, and holds for any target.
#
# A file is current only if every job behind it still has all its outputs, made from today's inputs
# by today's recipe: the rule's settings, the files that they name, and the code that it runs.

import snakemake.workflow
from snakemake.dag import DAG

from agentdebt.core.runtime.code_digest import code_digest
from agentdebt.core.runtime.stamps import with_stamps

# These only fetch, and the rules behind them say in their own recipes what they expect. So the
# cache may be deleted without a new download.
FETCHING = {"clone", "download", "field_download", "field_fetch", "review_fetch"}
FETCHING |= {stage.name for stage in workflow.rules if stage.name.startswith("install_")}
# An attempt's files are copies from the ledger, where its key alone decides. A clone is renewed
# only by `agentdebt refresh`, since a new one brings a longer history.
WITHOUT_RECIPE = {"attempt", "attempt_batch", "attempt_served", "clone"}
# What is due while `plan` is pending stays due, unless it asks for the plan itself.
AFTER_ATTEMPTS = {"localize", "scan", "scan_batch"}
AFTER_ATTEMPTS |= {stage.name for stage in workflow.rules if stage.name.startswith("measure_")}
AFTER_ATTEMPTS |= {"gather_scans", "localization", "debt", "trajectories", "hypotheses"}
AFTER_ATTEMPTS |= {"stability", "attrition", "cases", "report", "test_results"}
AFTER_ATTEMPTS |= {"audit_sample", "audit_pages", "audit_labels", "audit"}


class StrictDAG(DAG):
    """Snakemake's graph of jobs, in which a job that lacks an output or its record is also due.

    Snakemake takes both for current as long as the files further down exist. But a job that
    fails loses its outputs, and what was made from the earlier ones would then pass for new.
    """

    async def update_needrun(self, create_inventory=False):
        for job in self.jobs:
            if job.rule.name not in FETCHING and not self.finished(job):
                if missing := [file async for file in job.missing_output(job.output)]:
                    self.reason(job).missing_output.update(missing)
                elif not self.workflow.persistence.has_metadata(job):
                    self.reason(job).forced = True
        await super().update_needrun(create_inventory)


def recipe_of(stage):
    """Return a parameter that stands for all others, which Snakemake compares without names."""
    script, settings = Path(str(stage.basedir), stage.script).resolve(), dict(stage.params.items())
    made_by_rules = STUDY.synthetic and STUDY.synthetic.folder

    def recipe(wildcards):
        values = {name: own(wildcards) if callable(own) else own for name, own in settings.items()}
        parts = code_digest(script), with_stamps(values, except_in=made_by_rules)
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]

    return recipe


def after_the_plan(wildcards):
    wait_for(checkpoints.plan)
    return []


# A job on a cluster reads this file too, and is told what to run.
if workflow.is_main_process:
    snakemake.workflow.DAG = StrictDAG
    for stage in workflow.rules:
        if stage.script and stage.name not in WITHOUT_RECIPE:
            stage.set_params(recipe=recipe_of(stage))

for stage in workflow.rules:
    if STUDY.live and stage.name in AFTER_ATTEMPTS:
        stage.set_input(after_the_plan)
