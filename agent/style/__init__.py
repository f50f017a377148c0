"""How each person and channel likes things written: rules, habits, examples and voice."""
