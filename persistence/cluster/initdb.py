"""Creating a cluster, all or nothing."""

import os
import shutil
from pathlib import Path

from persistence.cluster import programs
from persistence.cluster.account import Account
from persistence.cluster.errors import ClusterError
from persistence.cluster.files import sync

ROLE = "memhold"

# Written to postgresql.conf, where the operator may change them.
_TUNING = """
# Memhold
max_connections = 900  # 26 for each of 32 workers, and some for operators
shared_buffers = 256MB
min_wal_size = 256MB
max_wal_size = 2GB
checkpoint_timeout = 15min
random_page_cost = 1.1
jit = off  # compiling takes longer than any of Memhold's queries
log_checkpoints = off
log_error_verbosity = terse  # an error's details can quote a memory
"""

_OPTIONS = (
    f"--username={ROLE}",
    "--encoding=UTF8",
    "--locale=C",
    "--data-checksums",
    "--auth-local=trust",  # The socket is inside the cluster's folder, which only its owner can enter.
    "--auth-host=reject",
    "--no-instructions",
)


def create(cluster: Path, start_lock: int) -> None:
    """Build the cluster under another name and move it into place, so that a kill leaves no half of one.

    initdb inherits the start lock. If it outlives us, the next start waits for it before clearing its draft.
    """
    account = Account.for_new_cluster()
    initdb = programs.find(account) / "initdb"
    draft = cluster.with_suffix(".new")
    if draft.exists():
        shutil.rmtree(draft)
    draft.mkdir(mode=0o700)
    os.chown(draft, account.uid, account.gid, follow_symlinks=False)

    with (
        account.way_into(draft) as (path, descriptor),
        account.spawn([initdb, "--pgdata", path, *_OPTIONS], inherit=[descriptor, start_lock]) as process,
    ):
        try:
            output, _ = process.communicate()
        except KeyboardInterrupt:
            process.terminate()
            process.communicate()
            raise
    if process.returncode != 0:
        raise ClusterError(f"PostgreSQL could not create a cluster in {cluster}:\n{output.strip()}")

    configuration = draft / "postgresql.conf"
    with configuration.open("a") as file:
        file.write(_TUNING)
    sync(configuration)
    draft.rename(cluster)
    sync(cluster.parent)
