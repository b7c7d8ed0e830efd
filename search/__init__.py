"""Analysers, per-workspace indexes, embedders and ranking. PostgreSQL stays the only store."""
