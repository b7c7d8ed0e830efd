"""Tables, statements and transactions. Nothing here knows of HTTP."""

# Handlers pass a connection along without using it, and take its type from here.
from sqlalchemy import Connection

__all__ = ["Connection"]
