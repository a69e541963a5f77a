"""How far a chosen model can be trusted: held-out error, stability and the noise check."""
