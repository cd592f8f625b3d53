"""Expiry of threads: keeping the ledger true, sweeping, overrides and erasure."""
