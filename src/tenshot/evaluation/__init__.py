"""Metrics, free baselines and reports."""
