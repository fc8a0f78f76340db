"""How results were made: the jobs, software and inputs behind them, and the methods text."""
