"""From data and a fit to answers: curves, pairs and prescriptions."""
