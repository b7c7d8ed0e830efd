"""${message}"""

# Servers of the previous release may still be running on this database. Add before you use, and drop only
# a release after the last use. All of this runs in one transaction and may wait five seconds for a lock.
# Make the same change in persistence/tables.py, and set SCHEMA_REVISION there to this revision.

from alembic import op

revision = "${up_revision}"
down_revision = "${down_revision}"


def upgrade() -> None:
    ${upgrades if upgrades else "raise NotImplementedError"}
