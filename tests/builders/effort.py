"""How much work something takes, in a unit that no machine's speed or load changes."""

import cProfile
from contextlib import contextmanager


@contextmanager
def fewer_calls_than(most):
    """Of functions, whether they are written in Python or in C."""
    with cProfile.Profile() as profile:
        yield
    assert sum(entry.callcount for entry in profile.getstats()) < most
