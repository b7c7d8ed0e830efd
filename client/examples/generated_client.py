"""Stores and reads a memory with no code of ours: a stock generator makes the client from /openapi.json.

pip install openapi-python-client; python generated_client.py
"""

# mypy: disable-error-code=import-not-found

import os
import subprocess
import sys
import time
import uuid
from tempfile import TemporaryDirectory

url, token = os.environ["MEMHOLD_URL"], os.environ["MEMHOLD_TOKEN"]

with TemporaryDirectory() as folder:
    generate = [sys.executable, "-m", "openapi_python_client", "generate", "--meta", "none"]
    subprocess.run([*generate, "--url", f"{url}/openapi.json", "--output-path", f"{folder}/api"], check=True)
    sys.path.append(folder)

    from api import AuthenticatedClient, models
    from api.api.memory import execute_memory_command, read_memory

    where = {"project_id": "examples", "agent_id": "generated", "visibility": models.Visibility.PRIVATE}
    payload = models.PayloadInput(
        episode_type=models.EpisodeTypeType0.OBSERVATION,
        content=models.ContentInput(primary="The Lisbon office closes at noon on Fridays."),
        event_time_millis=time.time_ns() // 1_000_000,
    )
    command = models.CommandRequest(
        contract_version=1,
        scope=models.ScopeInput(**where),
        idempotency_key=str(uuid.uuid4()),
        operation=models.CreateOperation(type_="create", record=payload),
    )
    with AuthenticatedClient(url, token) as client:
        receipt = execute_memory_command.sync(client=client, body=command).receipt
        record = read_memory.sync(receipt.record_id, client=client, contract_version=1, **where).record
    print(record.payload.content.primary)
