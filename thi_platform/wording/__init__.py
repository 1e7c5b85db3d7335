"""Findings and grades as sentences."""
