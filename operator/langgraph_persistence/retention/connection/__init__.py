"""Reaching PostgreSQL: the URI, transactions, our SQL files, and what its errors mean."""
