"""Nightly health grades for oil-immersed power transformers."""
