"""The embedded PostgreSQL: a private cluster in a data folder, running for as long as anyone uses it."""

from persistence.cluster.errors import ClusterError
from persistence.cluster.lease import running

__all__ = ["ClusterError", "running"]
