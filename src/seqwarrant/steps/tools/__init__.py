"""The programs of the tools that the service ships with."""
