"""What may run, what may stay, and each job's entries in the ledger."""
