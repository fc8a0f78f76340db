# Who may approve what. A change takes effect when an approver of the previous policy signs it.
approvers: []
requesters: []

self_approval: true  # Reports show it. Proprietary and patient data always need two people.
self_release: true  # With both false, requester, approver and releaser are three people.
allow_yes: true  # Whether `--yes` may sign without asking.
warrant_days: 30

data_classes: [public, research]
network: false
hosted_data_classes: []  # With the network, the classes whose variants may go to a hosted model.

# The language models that `seqwarrant ask` may talk to, each as {model, api_base, local, data_classes}.
endpoints: []

# Left out, each of these permits all.
# input_folders: [/data/project, refs]
# models: [ci-spliceai]
# licences: [CC-BY-4.0]  # A non-commercial model also needs `models fetch --accept-licence`.

budget:
  threads: 32  # For each job, as are the next three.
  mem_mb: 128000
  runtime: 2880  # Minutes.
  gpu: 1
  jobs: 100000  # For a run.
  cpu_hours: 50000  # For the plan, as `check` estimates it.
