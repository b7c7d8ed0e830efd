"""The base of all workloads, and the check that those which store memories share."""

from conformance.client import SCOPE
from conformance.companies import Company
from conformance.kill.history import Outcome, Recorder


class Workload:
    """Load in a company of its own. `threads` threads call `step` over and over, each with its own seeded `random`."""

    threads = 1

    def __init__(self, master, weather):
        self.company, self.history = Company(master, "kill"), []
        self.admin = Recorder(self.company.admin, self.history, weather)
        self.writer = Recorder(self.company.writer, self.history, weather)

    def step(self, random):
        """Do a little work through `admin` and `writer`. Any exception is reported as a violation."""
        raise NotImplementedError

    def check(self):
        """Yield a sentence for each way in which the server's state contradicts `history`."""
        raise NotImplementedError

    def acknowledged(self, *names):
        return [each for each in self.history if each.name in names and each.outcome is Outcome.ACKNOWLEDGED]

    def listed(self, name, items, key):
        """Return every item of one of the company's directories, by its key."""
        found, after = {}, {}
        while True:
            page = self.company.admin.call(name, limit=100, **after)
            found |= {item[key]: item for item in page[items]}
            if page[f"next_after_{key}"] is None:
                return found
            after = {f"after_{key}": page[f"next_after_{key}"]}

    def check_registrations(self, attempts):
        agents = self.listed("list_agents", "agents", "agent_id")
        for agent_id in {each.client.scope["agent_id"] for each in attempts} - set(agents):
            yield f"lost the registration of {agent_id}"

    def check_replays(self, attempts):
        for each in attempts:
            if (answer := each.client.send(each.name, **each.fields).json()) != each.answer:
                yield f"lost a receipt: {each.name} answered {each.answer}, and now {answer}"


class MemoryWorkload(Workload):
    """Every command is repeated until it is answered, so the company must hold exactly what the receipts say."""

    def check(self):
        writes = self.acknowledged("execute_memory_command", "execute_memory_batch", "review_memory")
        # Replays come last: one could put back what was lost.
        yield from self.check_records(self.expected(writes))
        yield from self.check_registrations(writes)
        catalog = self.listed("list_workspaces", "workspaces", "workspace_id")
        for workspace_id in {self.company.workspace_id(each.client) for each in writes} - set(catalog):
            yield f"lost the catalog entry of {workspace_id}"
        yield from self.check_replays(writes)

    def expected(self, writes):
        """Fold the acknowledged writes into the last state of each record. One record's writes never overlap."""
        records = {}
        for each in writes:
            if each.name == "review_memory":
                receipt = each.answer["receipt"]
                records[receipt["record_id"]] |= {"revision": receipt["revision"], "review": receipt["review"]}
                continue
            commands, receipts = each.fields.get("commands", [each.fields]), each.answer.get("receipts")
            for command, receipt in zip(commands, receipts or [each.answer["receipt"]], strict=True):
                operation = command["operation"]
                record = records.setdefault(receipt["record_id"], {"derivation": operation.get("derivation")})
                record |= {"scope": each.client.scope, "revision": receipt["revision"], "review": None}
                record["text"] = operation["record"]["content"]["primary"] if "record" in operation else None
        return records

    def entries(self):
        cursor = None
        while True:
            page = self.company.admin.query_company_memory_ordered(query={"limit": 100, "cursor": cursor})
            yield from page["entries"]
            if not (cursor := page["next_cursor"]):
                return

    def check_records(self, expected):
        stored = {entry["record"]["record_id"]: _state(entry) for entry in self.entries()}
        for record_id in stored.keys() - expected.keys():
            yield f"no receipt accounts for the record {record_id}: {stored[record_id]}"
        for record_id, state in expected.items():
            if stored.get(record_id) != state:
                yield f"lost a write to the record {record_id}: expected {state}, found {stored.get(record_id)}"


def _state(entry):
    record = entry["record"]
    return {
        "scope": {field: entry["workspace"]["scope"][field] for field in SCOPE},
        "revision": record["revision"],
        "text": record["payload"] and record["payload"]["content"]["primary"],
        "review": record.get("review"),
        "derivation": record.get("derivation"),
    }
