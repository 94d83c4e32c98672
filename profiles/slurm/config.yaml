# snakemake --profile profiles/slurm
# Every rule declares its threads, memory and run time; the last two grow with each attempt.
executor: slurm
jobs: 50
local-cores: 2
retries: 2
latency-wait: 60
# If your cluster has no defaults for them:
#   --default-resources slurm_account=NAME slurm_partition=NAME
