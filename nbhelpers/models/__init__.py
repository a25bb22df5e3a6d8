"""From counts to predictions. Start with naive_bayes.py."""
