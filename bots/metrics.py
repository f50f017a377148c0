"""What Copydesk counts for Prometheus. No label names a person, a channel or a thread."""

from prometheus_client import Counter, Histogram

TURN_SECONDS = Histogram(
    "copydesk_turn_seconds",
    "Time from taking up a reply to having answered it.",
    buckets=(1, 3, 10, 30, 60, 120, 300, 900, 3600),
)
EVENTS_SET_ASIDE = Counter("copydesk_events_set_aside", "Events that were given up on.")
MODEL_REQUESTS = Counter("copydesk_model_requests", "Requests to a model, with retries.", ["step"])
TOKENS = Counter("copydesk_tokens", "Tokens used.", ["model", "direction"])
BUDGET_REFUSALS = Counter(
    "copydesk_budget_refusals", "Requests that a token limit held back.", ["limit"]
)
