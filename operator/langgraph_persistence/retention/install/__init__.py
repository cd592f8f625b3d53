"""What we put in a database, and the checks on what is there already."""
