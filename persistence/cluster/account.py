"""The system account that PostgreSQL's programs run as. They refuse to run as root."""

import os
import pwd
import shlex
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from persistence.cluster.errors import ClusterError
from persistence.cluster.files import opened

# Not `nobody`: every daemon that runs under that name could read the memories.
SERVICE_ACCOUNTS = ("memhold", "postgres")
# Everything else is withheld: PGDATA or PGPORT would steer the programs, and the rest may hold secrets.
_INHERITED_VARIABLES = ("PATH", "LD_LIBRARY_PATH")


@dataclass(frozen=True)
class Account:
    uid: int
    gid: int

    @classmethod
    def for_cluster(cls, cluster: Path) -> Self:
        """Return ourselves, or for root the cluster's owner."""
        if os.geteuid() != 0:
            return cls(os.geteuid(), os.getegid())
        owner = cluster.stat()
        if owner.st_uid == 0:
            raise ClusterError(
                f"{cluster} belongs to root, and PostgreSQL does not run as root. "
                f"Hand it to a service account: chown -R postgres: {shlex.quote(str(cluster))}"
            )
        return cls(owner.st_uid, owner.st_gid)

    @classmethod
    def for_new_cluster(cls) -> Self:
        """Return ourselves, or for root a service account."""
        if os.geteuid() != 0:
            return cls(os.geteuid(), os.getegid())
        for name in SERVICE_ACCOUNTS:
            with suppress(KeyError):
                entry = pwd.getpwnam(name)
                return cls(entry.pw_uid, entry.pw_gid)
        raise ClusterError("PostgreSQL does not run as root. Give it an account: useradd --system memhold")

    @property
    def is_another_user(self) -> bool:
        return self.uid != os.geteuid()

    def spawn(
        self, command: Sequence[str | Path], *, output: int = subprocess.PIPE, inherit: Sequence[int] = ()
    ) -> subprocess.Popen[str]:
        """Start a program in a session of its own, where our terminal's Ctrl-C does not reach it."""
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            errors="replace",
            pass_fds=inherit,
            cwd="/",
            env={name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ} | {"LC_ALL": "C"},
            start_new_session=True,
            user=self.uid if self.is_another_user else None,
            group=self.gid if self.is_another_user else None,
            extra_groups=[] if self.is_another_user else None,
        )

    @contextmanager
    def way_into(self, folder: Path) -> Iterator[tuple[str, int]]:
        """Yield a path by which this account reaches the folder, and a descriptor that it must inherit.

        Another user may be unable to cross the folder's parents, and loosening those would expose whatever
        else they hold. A path through an open descriptor starts at the folder itself.
        """
        if self.is_another_user and sys.platform != "linux":
            raise ClusterError("PostgreSQL does not run as root. Start Memhold as an ordinary user.")
        with opened(folder.resolve(), os.O_RDONLY | os.O_DIRECTORY) as descriptor:
            yield (f"/proc/self/fd/{descriptor}" if self.is_another_user else str(folder)), descriptor
