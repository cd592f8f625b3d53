"""Dump files in an object store or a folder. PostgreSQL's programs run in another container."""
