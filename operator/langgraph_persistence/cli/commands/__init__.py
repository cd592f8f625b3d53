"""The commands and their options. Each imports what it needs late, so that it starts fast."""
