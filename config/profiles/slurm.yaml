# snakemake --profile slurm
# Nothing here is part of the plan. Change it freely, within the policy's budget.
executor: slurm
jobs: 100
keep-going: true
retries: 2  # Each try gets twice the memory and time of the last.
latency-wait: 60
slurm-status-command: squeue  # sacct hangs on a cluster with no accounting.
slurm-init-seconds-before-status-checks: 5  # The least time between two polls.
default-resources:
  mem_mb: 2000
  # slurm_account: ACCOUNT
  # slurm_partition: PARTITION
