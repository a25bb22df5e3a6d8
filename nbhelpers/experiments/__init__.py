"""Measuring models: splits, metrics, intervals and comparisons. Start with evaluation.py."""
