"""Random histories of one workspace, compared with a model after every step."""

from contextlib import nullcontext, suppress

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from conformance import clock
from conformance.client import Refused, new_key, refused
from conformance.memory_model import Memory, Walk, eligible, verdict

# A record is chosen by its age: IDs are random, so they would not give the same history twice.
ages = st.integers(0, 11)
expiries = st.sampled_from([None, None, None, 2**50, 1])


class History(RuleBasedStateMachine):
    def __init__(self, company, reasons):
        super().__init__()
        self.company, self.reasons, self.memories = company, reasons, {}
        self.agent = company.writer.at(agent_id=new_key())

    def pick(self, age, among=None):
        ids = among or list(self.memories)
        id = ids[-1 - age % len(ids)]
        return {"record_id": id, "revision": self.memories[id].revision}, self.memories[id]

    def add(self, receipt, memory):
        self.memories[receipt["record_id"]] = memory
        return receipt

    def plain(self, until):
        text = new_key()
        return self.add(self.agent.create(text, valid_until_millis=until), Memory(text, until))

    @initialize()
    def begin(self):
        self.plain(None)

    @rule(until=expiries)
    def create(self, until):
        self.plain(until)

    @rule(chosen=st.lists(ages, min_size=1, max_size=3), until=expiries, sound=st.booleans())
    def derive(self, chosen, until, sound):
        now = clock.now(self.company)
        good = eligible(self.memories, now)
        among = [id for id in self.memories if id in good] if sound else None
        receipts = {receipt["record_id"]: receipt for receipt, _ in (self.pick(age, among) for age in chosen)}
        sources = tuple((id, receipt["revision"]) for id, receipt in receipts.items())
        outcome, text = nullcontext(), new_key()
        if failure := Walk(self.memories, sources, now).failure:
            outcome = refused(400) if failure["reason"].endswith("_limit") else refused(409, "revision_conflict")
        with outcome:
            self.add(self.agent.derive(receipts.values(), text, valid_until_millis=until), Memory(text, until, sources))

    @rule(age=ages, until=expiries)
    def update(self, age, until):
        (receipt, memory), text = self.pick(age), new_key()
        with self.changing(memory, refused(409, "idempotency_conflict") if memory.sources else None):
            self.agent.update(receipt, text, valid_until_millis=until)
            memory.text, memory.valid_until, memory.disposition = text, until, None
            memory.revision += 1

    @rule(age=ages)
    def delete(self, age):
        receipt, memory = self.pick(age)
        with self.changing(memory):
            self.agent.delete(receipt)
            memory.text, memory.disposition = None, None
            memory.revision += 1

    @rule(age=ages, disposition=st.sampled_from(["rejected", "approved", "unreviewed"]))
    def review(self, age, disposition):
        receipt, memory = self.pick(age)
        with self.changing(memory):
            self.agent.review(receipt, disposition)
            memory.disposition = disposition
            memory.revision += 1

    def changing(self, memory, refusal=None):
        return refused(404, "record_not_found") if memory.text is None else refusal or nullcontext()

    @rule()
    def outlive_a_source(self):
        until = clock.now(self.company) + 60
        fleeting = self.plain(until)
        with suppress(Refused):  # A busy machine may be too late. The refusal's code is checked by `derive`.
            self.add(self.agent.derive([fleeting], "Brief."), Memory("Brief.", None, ((fleeting["record_id"], 1),)))
        clock.wait_past(self.company, until)

    @invariant()
    def all_three_views_agree_with_the_model(self):
        workspace = self.company.workspace_id(self.agent)
        retained, current = (
            self.company.admin.query_company_memory(workspace_id=workspace, filter={"view": view, "limit": 100})["page"]
            for view in ("retained", "current")
        )
        now, served = retained["evaluated_at_millis"], self.agent.records()

        assert [entry["record"]["record_id"] for entry in retained["entries"]] == sorted(self.memories)
        for entry in retained["entries"]:
            record, told = entry["record"], entry["eligibility"]
            memory = self.memories[record["record_id"]]
            assert (record["payload"] and record["payload"]["content"]["primary"]) == memory.text
            assert record.get("review", {}).get("disposition") == memory.disposition
            del told["dependency_work"]
            assert told == verdict(self.memories, record["record_id"], now)
            if failure := told["first_failure"]:
                self.reasons.add((failure["reason"], failure["record_id"] == record["record_id"]))
        assert [record["record_id"] for record in served] == eligible(self.memories, now)
        assert served == [entry["record"] for entry in current["entries"]]
        assert served == [entry["record"] for entry in retained["entries"] if entry["eligibility"]["eligible"]]


@pytest.mark.rule("ELG-1", "ELG-2", "ELG-3", "ELG-4", "REV-2")
def test_every_view_of_a_random_history_matches_the_model(acme):
    reasons = set()
    budget = settings(
        max_examples=10,
        stateful_step_count=18,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )

    run_state_machine_as_test(seed(7474)(lambda: History(acme, reasons)), settings=budget)

    own = {(reason, True) for reason in ("deleted", "rejected", "expired")}
    assert reasons == own | {("expired", False), ("source_revision_changed", False)}, "the histories were too tame"
