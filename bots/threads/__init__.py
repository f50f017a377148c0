"""What a turn, a command or a card has to work with: its thread, and the shared services."""
