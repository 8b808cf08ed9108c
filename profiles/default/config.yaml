# Snakemake reads this for every run, here and on a cluster. Give each option a single value.

rerun-incomplete: true  # Any job is safe to rerun.
scheduler: greedy  # The default one starts a solver whenever a core is free.
quiet: reason
