# snakemake --profile profiles/slurm
# Every rule declares its memory and run time, which grow with each attempt.
executor: slurm
jobs: 50
local-cores: 2
retries: 2
latency-wait: 60
# Short jobs share a submission, and run in it one after another.
group-components:
  short: 6
  split: 12
  figures: 6
resources:
  lane: 1
# If your cluster has no defaults for them:
#   --default-resources slurm_account=NAME slurm_partition=NAME
