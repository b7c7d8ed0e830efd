"""Runs migrations on the connection that `memhold.schema` hands over.

That module holds the advisory lock, sets the timeouts and commits, so an upgrade happens whole or not at all.
"""

from alembic import context

connection = context.config.attributes.get("connection")
if connection is None:
    raise SystemExit("Memhold migrates its database when it starts: run `memhold serve`.")

context.configure(connection=connection)
with context.begin_transaction():
    context.run_migrations()
