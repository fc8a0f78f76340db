server_id: slurm
display_name: The Slurm cluster
adapter_type: slurm
capabilities:
  tools:
    - tool_id: "*"
policies:
  max_concurrent_runs: 16
