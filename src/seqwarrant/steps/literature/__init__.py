"""Papers and studies about a cohort's top genes and drug-gene findings."""
