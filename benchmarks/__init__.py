"""Measurements of a running server. docs/performance.md says how to run them and holds their figures."""
