"""What the bot shows: a card for each notice that the graph leaves."""
