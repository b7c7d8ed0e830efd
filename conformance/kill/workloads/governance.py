"""Reviews, derivations and erasure."""

from conformance.client import new_key
from conformance.kill.workload import MemoryWorkload


class Reviews(MemoryWorkload):
    def step(self, random):
        receipt = self.writer.create(new_key())
        for _ in range(random.randint(1, 3)):
            receipt = self.writer.review(receipt, random.choice(["approved", "rejected", "unreviewed"]))

    def check(self):
        for each in self.acknowledged("review_memory"):
            decision = {field: each.answer["receipt"][field] for field in ("record_id", "revision")}
            if each.client.send("read_review", **decision).json() != each.answer:
                yield f"lost the decision {decision}"
        yield from super().check()


class Derivations(MemoryWorkload):
    def step(self, random):
        sources = [self.writer.create(new_key()) for _ in range(random.randint(1, 2))]
        self.writer.derive(sources, new_key())
        if random.random() < 0.5:
            self.writer.update(sources[0], new_key())

    def check_records(self, expected):
        yield from super().check_records(expected)
        served = {record["record_id"] for record in self.company.writer.records()}
        for record_id, record in expected.items():
            if record["derivation"]:
                sources = record["derivation"]["sources"]
                sound = all(expected[each["record_id"]]["revision"] == each["revision"] for each in sources)
                if sound != (record_id in served):
                    yield f"the conclusion {record_id} is {'withheld' if sound else 'served on changed evidence'}"


class Erasures(MemoryWorkload):
    """Every record is erased in the step that made it."""

    def step(self, random):
        writer = self.writer.at(mission_id=new_key())
        for _ in range(random.randint(1, 3)):
            writer.create(new_key())
        selection = {"workspace_id": self.company.workspace_id(writer)}
        while self.admin.erase_memory(selection=selection, reason="request:1")["remaining_records"]:
            pass

    def expected(self, writes):
        return {key: state | {"revision": 2, "text": None} for key, state in super().expected(writes).items()}

    def check_replays(self, attempts):
        for each in attempts:
            if each.client.send(each.name, **each.fields).status_code != 409:
                yield f"lost the erasure of the command {each.fields['idempotency_key']}"

    def check(self):
        log, cursor = "", None
        while True:
            page = self.company.admin.query_access_log(limit=100, cursor=cursor)
            log += str(page["entries"])
            if not (cursor := page["next_cursor"]):
                break
        for each in self.acknowledged("erase_memory"):
            if each.fields["selection"]["workspace_id"] not in log:
                yield f"lost the log entry of erasing {each.fields['selection']}"
        yield from super().check()
