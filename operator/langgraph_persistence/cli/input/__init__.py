"""Files, arguments and variables, read and checked."""
