"""The commands and their options. Their imports are lazy, so that each starts fast."""
