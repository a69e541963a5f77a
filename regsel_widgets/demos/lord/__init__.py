"""Lord's paradox."""
