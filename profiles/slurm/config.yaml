# `snakemake --profile slurm`. All that differs between sites is in this file; see docs/how-to/cluster.md.

# Your site. Without these, SLURM's defaults for you apply.
default-resources:
  # slurm_account: my-account
  # slurm_partition: cpu
  disk_mb: 0  # Otherwise Snakemake looks at the size of every input.
# set-resources:
#   attempt_served: &gpus
#     slurm_partition: gpu
#     gpu_model: h200
#   chain_served: *gpus
# The most that a job may ask for, in MB and minutes. Set both: a retry doubles them, and SLURM may
# keep a job that no node fits waiting for ever. Give at least 600 minutes, which grouped jobs add up to.
# resources:
#   mem_mb: 250000
#   runtime: 2880

executor: slurm
jobs: 200
local-cores: 2
retries: 2
rerun-incomplete: true
latency-wait: 60
scheduler: greedy
quiet: reason
