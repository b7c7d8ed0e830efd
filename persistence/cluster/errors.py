"""How the embedded PostgreSQL fails."""


class ClusterError(Exception):
    """The embedded PostgreSQL cannot run. The message is for the operator and gives the way out."""
