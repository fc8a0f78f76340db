"""The planner: the only code that talks to a language model. It has no authority to run."""
