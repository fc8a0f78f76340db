"""From samples' calls to the cohort's tables."""
