"""What is stored, and what a policy does with it. Nothing here writes."""
