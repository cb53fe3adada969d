"""How far a fit can be trusted: held-out performance, and the stability of what it finds."""
