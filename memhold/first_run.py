"""A new data folder's first company, and the two files that hand its keys to the operator."""

import os
import re
import shlex
from pathlib import Path

from memhold.location import ADMIN_FILE, KEYS_FILE
from memhold.schema import lock_setup
from persistence import operator
from persistence.cluster.files import opened, sync
from persistence.database import transaction


def prepare(database_url: str, data_dir: Path, server_url: str) -> bool:
    """Create the first company if there is none, and say whether we did. Keep MEMHOLD_URL current."""
    with transaction(database_url) as conn:
        lock_setup(conn)
        company = operator.first_company(conn)
        if company is None:
            _update_url(data_dir / KEYS_FILE, server_url)
            return False
        # On disk before the company commits: a kill in between repeats this step, whereas the other order
        # could leave a company whose keys nobody has.
        _write(
            data_dir / KEYS_FILE,
            "# For applications: reads and writes memory in every scope.\n"
            "# Each start of the server sets MEMHOLD_URL to its address.\n"
            + _assignments(MEMHOLD_URL=server_url, MEMHOLD_TOKEN=company.application_token),
        )
        _write(
            data_dir / ADMIN_FILE,
            "# For the administrator: sees all of the company's memory and issues its keys.\n"
            + _assignments(
                MEMHOLD_ADMIN_TOKEN=company.admin_token,
                MEMHOLD_CONSOLE_COMPANY=company.company_id,
                MEMHOLD_CONSOLE_USERNAME=company.username,
                MEMHOLD_CONSOLE_PASSWORD=company.password,
            ),
        )
    return True


def _update_url(keys_file: Path, server_url: str) -> None:
    """Follow a change of port. An application would otherwise send its key to whoever has the old one."""
    if not keys_file.exists():
        return
    before = keys_file.read_text()
    after = re.sub(r"(?m)^MEMHOLD_URL=.*\n?", lambda _: _assignments(MEMHOLD_URL=server_url), before)
    if after != before:
        _write(keys_file, after)


def _assignments(**values: str) -> str:
    return "".join(f"{name}={shlex.quote(value)}\n" for name, value in values.items())


def _write(path: Path, content: str) -> None:
    """Replace the file whole and durably, with mode 0600 from its first byte."""
    draft = path.with_suffix(".new")
    draft.unlink(missing_ok=True)
    with opened(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL) as descriptor:
        if path.exists():  # Root may be serving another user's folder.
            os.fchown(descriptor, path.stat().st_uid, -1)
        with open(descriptor, "w", closefd=False) as file:
            file.write(content)
        os.fsync(descriptor)
    draft.replace(path)
    sync(path.parent.resolve())
