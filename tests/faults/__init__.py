"""The fault harness: real bot processes, killed at random, on servers that misbehave."""
