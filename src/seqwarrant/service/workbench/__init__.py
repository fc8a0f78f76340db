"""The workbench: one project, for people with a browser."""
