"""Metrics and tuning."""
