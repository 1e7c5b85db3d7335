"""Limits, gas status, fault zones and grade floors."""
