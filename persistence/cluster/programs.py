"""Finding PostgreSQL's server programs, which most systems keep off PATH."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from persistence.cluster.account import Account
from persistence.cluster.errors import ClusterError

OLDEST_MAJOR = 15

SYSTEM_FOLDERS = (
    "usr/lib/postgresql/*/bin",  # Debian, Ubuntu
    "usr/pgsql-*/bin",  # Red Hat
    "usr/lib/postgresql*/bin",  # SUSE
    "usr/libexec/postgresql*",  # Alpine
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
    "home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
    "Applications/Postgres.app/Contents/Versions/*/bin",
    "usr/local/pgsql/bin",
)

# Per package manager: the command for any version, and for one major version.
_INSTALL_COMMANDS = {
    "apt-get": ("sudo apt-get install postgresql", "sudo apt-get install postgresql-{major}"),
    "dnf": ("sudo dnf install postgresql-server", "sudo dnf install postgresql{major}-server"),
    "apk": ("sudo apk add postgresql", "sudo apk add postgresql{major}"),
    "brew": ("brew install postgresql@17", "brew install postgresql@{major}"),
}
_CONDA_COMMANDS = (
    "conda install -c conda-forge postgresql",
    "conda install -c conda-forge postgresql={major}",
)


def find(account: Account, major: int | None = None) -> Path:
    """Return a folder of programs that the account can run: of this major version, or of any supported."""
    others = []
    for folder in _candidates():
        found = _major_version(folder, account)
        if found is None:
            others.append(f"some in {folder} that user {account.uid} cannot run")
        elif found == major or (major is None and found >= OLDEST_MAJOR):
            return folder
        else:
            others.append(f"{found} in {folder}")

    seen = f" (found {', '.join(others)})" if others else ""
    if major is None:
        raise ClusterError(
            f"The server programs of PostgreSQL {OLDEST_MAJOR} or later are not installed{seen}. Run\n"
            f"  {_install_command(None)}\n"
            "or put their folder on PATH, or name a running PostgreSQL with --database-url."
        )
    raise ClusterError(
        f"This data folder was made by PostgreSQL {major}, whose programs are not installed{seen}. "
        "The data is untouched. Run\n"
        f"  {_install_command(major)}\n"
        "or put their folder on PATH. Versions can be installed side by side."
    )


def client_programs(server_major: int) -> Path:
    """Return a folder with pg_dump, pg_restore and psql, of the oldest version that can serve this server."""
    ourselves = Account(os.geteuid(), os.getegid())
    names = ("pg_dump", "pg_restore", "psql")
    versions = [(_major_version(folder, ourselves, "pg_dump") or 0, folder) for folder in _candidates(names)]
    if fitting := [each for each in versions if each[0] >= server_major]:
        return min(fitting)[1]
    raise ClusterError(
        f"This needs pg_dump, pg_restore and psql of PostgreSQL {server_major} or later. Run\n"
        f"  {_install_command(server_major)}\n"
        "or put their folder on PATH."
    )


def installed() -> bool:
    """Say whether this machine has what a new cluster needs."""
    try:
        find(Account.for_new_cluster())
    except ClusterError:
        return False
    return True


def _candidates(names: tuple[str, ...] = ("initdb", "postgres")) -> Iterator[Path]:
    prefixes = [os.environ.get("CONDA_PREFIX"), sys.prefix, f"{sys.prefix}/postgresql"]
    folders = [Path(entry) for entry in os.get_exec_path()]
    folders += [Path(prefix, "bin") for prefix in prefixes if prefix]
    for pattern in SYSTEM_FOLDERS:
        folders += sorted(Path("/").glob(pattern), reverse=True)
    for folder in dict.fromkeys(folders):
        if folder.is_absolute() and all(os.access(folder / name, os.X_OK) for name in names):
            yield folder


def _major_version(folder: Path, account: Account, program: str = "postgres") -> int | None:
    try:
        banner, _ = account.spawn([folder / program, "--version"]).communicate()
    except OSError:  # Installed somewhere that the account cannot reach, such as root's home.
        return None
    match = re.search(r"\(PostgreSQL\) (\d+)", banner)
    return int(match[1]) if match else None


def _install_command(major: int | None) -> str:
    known = (commands for manager, commands in _INSTALL_COMMANDS.items() if shutil.which(manager))
    any_version, one_version = next(known, _CONDA_COMMANDS)
    command = any_version if major is None else one_version.format(major=major)
    return command.removeprefix("sudo ") if os.geteuid() == 0 else command
