"""A sample company, written to a running server through its HTTP API."""
