"""All that a model can do. No action approves, edits the policy or data class, or runs a shell."""

from seqwarrant_agent.actions import (
    catalogue,
    figures,
    literature,
    lookup,
    pgx,
    planning,
    results,
    running,
    twins,
)
from seqwarrant_agent.actions.cards import ACTIONS, Action, Context
from seqwarrant_agent.actions.performing import perform

# Importing a module declares its actions.
__all__ = [
    "ACTIONS",
    "Action",
    "Context",
    "catalogue",
    "figures",
    "literature",
    "lookup",
    "perform",
    "pgx",
    "planning",
    "results",
    "running",
    "twins",
]
