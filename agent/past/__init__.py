"""Past articles: finding a channel's signed-off pieces, and putting them to use."""
