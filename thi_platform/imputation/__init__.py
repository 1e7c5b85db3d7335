"""The autoencoders that fill gaps in a unit's state."""
