"""Jobs that run in a process of their own, for callers over HTTP."""
