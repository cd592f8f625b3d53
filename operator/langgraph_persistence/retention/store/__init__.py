"""Expiry of store items."""
