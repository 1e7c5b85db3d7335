"""Validation protocols and metrics."""
