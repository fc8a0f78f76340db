server_id: local
display_name: This machine
adapter_type: local
capabilities:
  tools:
    - tool_id: "*"
policies:
  max_concurrent_runs: 4
