"""Kubernetes itself: requests, watches, the cache and the work queue. No policy is decided here."""
