"""Commands, batches and first requests."""

from conformance.client import new_key, payload, refused
from conformance.kill.history import Unanswered
from conformance.kill.workload import MemoryWorkload, Workload


class Commands(MemoryWorkload):
    """Several threads take records through their lives in one workspace, so their commands share commits."""

    threads = 4

    def step(self, random):
        first = receipt = self.writer.create(new_key())
        if random.random() < 0.5:
            receipt = self.writer.update(first, new_key())
            with refused(409, "revision_conflict"):
                self.writer.update(first, "Stale.")
        if random.random() < 0.25:
            self.writer.delete(receipt)


class FirstWrites(MemoryWorkload):
    """Each command makes a workspace, its catalog entry and a registration."""

    threads = 2

    def step(self, random):
        self.writer.at(agent_id=new_key(), visibility=random.choice(["private", "shared"])).create(new_key())


class FirstReads(Workload):
    threads = 2

    def step(self, random):
        self.writer.at(agent_id=new_key()).query_memory(filter={"limit": 1})

    def check(self):
        return self.check_registrations(self.acknowledged("query_memory"))


class Batches(MemoryWorkload):
    def step(self, random):
        writer = self.writer.at(mission_id=new_key())
        operations = [{"type": "create", "record": payload(new_key())} for _ in range(random.randint(2, 20))]
        commands = [{"idempotency_key": new_key(), "operation": operation} for operation in operations]
        try:
            writer.without_retries().execute_memory_batch(commands=commands)
        except Unanswered:
            # Look before the retry, which would complete a torn batch.
            assert len(writer.records()) in (0, len(commands)), "part of a batch was committed"
            writer.execute_memory_batch(commands=commands)
