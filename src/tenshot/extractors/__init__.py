"""Frozen networks and their downloads."""
