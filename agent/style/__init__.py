"""How each person and channel likes things written: rules, habits, examples and voice."""

from agent.style.wishes import rules_in, states_rule

__all__ = ["rules_in", "states_rule"]
