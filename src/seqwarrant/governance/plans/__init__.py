"""From a project's files to the exact thing that a warrant would cover."""
