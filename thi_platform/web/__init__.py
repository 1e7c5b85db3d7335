"""The pages that engineers read."""
