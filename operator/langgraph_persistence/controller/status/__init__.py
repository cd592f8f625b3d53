"""What the controller reports: conditions, events and metrics, read from Jobs and pods."""
