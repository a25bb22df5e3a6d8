"""From texts to a matrix of term counts. Start with features.py."""
