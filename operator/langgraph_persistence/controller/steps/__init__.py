"""The steps of a reconcile. Each one makes one kind of child match the spec."""
