"""The `lgpersist` command."""
