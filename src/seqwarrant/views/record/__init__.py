"""What was signed, run and verified, in words: plans, policies, the ledger and verdicts."""
