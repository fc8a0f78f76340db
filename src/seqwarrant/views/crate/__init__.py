"""The export: a Workflow Run RO-Crate."""
