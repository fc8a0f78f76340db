"""The ledger, what it says is so, and the spans that mirror it."""
