"""The bench: stimulus, drivers, scoreboard, proofs, waves and the `requant` command."""
