"""The signed record, in words and pages."""
