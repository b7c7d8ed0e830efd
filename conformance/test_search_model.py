"""The three exact searches agree with brute force, while a workspace goes through random changes."""

from contextlib import suppress
from random import Random

import pytest

from conformance import clock
from conformance.client import Refused, payload
from conformance.search_model import WEIGHTS, Model
from conformance.searching import attach, request

WORDS = ["kiln", "Glaze", "clay", "shelf", "cone", "slip", "école", "水曜日", "7"]
TYPES = ["Observation", "Decision", {"Custom": "Decision"}]


class Workspace:
    def __init__(self, company, random):
        self.company, self.writer, self.random = company, company.writer, random
        self.latest, self.bindings, self.expiries = {}, {}, []
        # A few vectors repeat, so that scores tie. Their sizes differ by up to 60 orders of magnitude.
        self.vectors = [[random.gauss(0, 1) * scale for _ in range(6)] for scale in [1e-30, 1e30, *[1] * 60]]

    def text(self, least=0):
        return " ".join(self.random.choices(WORDS, k=self.random.randint(least, 6)))

    def fields(self):
        random = self.random
        content = {"primary": self.text(), "context": random.choice([None, self.text()]), "data": "kiln"}
        return {"content": content, "tags": random.sample(["a", "b"], random.randint(0, 2)),
                "episode_type": random.choice(TYPES)}  # fmt: skip

    def fill(self, count):
        for receipt in self.writer.create_many([payload(**self.fields()) for _ in range(count)]):
            self.latest[receipt["record_id"]] = receipt
            if self.random.random() < 0.9:
                self.attach(receipt)

    def attach(self, receipt):
        vector = self.random.choice(self.vectors)
        if self.bindings.get(receipt["record_id"], [{}])[0].get("record_revision") != receipt["revision"]:
            self.bindings[receipt["record_id"]] = attach(self.writer, receipt, vector), vector

    def change(self):
        random, writer, recent = self.random, self.writer, list(self.latest.values())[-12:]
        one = random.choice(recent)
        with suppress(Refused):
            receipt = random.choice(
                [
                    lambda: writer.create(**self.fields()),
                    lambda: writer.create(**self.fields(), valid_until_millis=self.soon()),
                    lambda: writer.derive(random.sample(recent, random.randint(1, 2)), **self.fields()),
                    lambda: writer.derive([one], **self.fields()),
                    lambda: writer.update(one, **self.fields()),
                    lambda: writer.delete(one),
                    lambda: writer.review(one, random.choice(["approved", "rejected", "unreviewed"])),
                    lambda: one,
                ]
            )()
            self.latest[receipt["record_id"]] = receipt
            if random.random() < 0.6:
                self.attach(receipt)

    def soon(self):
        self.expiries.append(clock.now(self.company) + self.random.choice([50, 400]))
        return self.expiries[-1]

    def query(self):
        random = self.random
        text, vector = random.choice([(1, 0), (0, 1), (1, 1)])
        options = {
            "scan_limit": random.randint(1, len(self.latest)),
            "after": random.choice(list(self.latest)),
            "tag": random.choice(["a", "b", "A"]),
            "episode_type": random.choice(TYPES),
        }
        options |= {"scan_bytes_limit": random.randint(2000, 20_000)} if text else {}
        options |= {"min_score": random.uniform(-1, 1)} if vector else {}
        options = {name: value for name, value in options.items() if random.random() < 0.2}
        options |= {"ranking_version": random.choice(list(WEIGHTS))} if text and vector else {}
        vector = [random.gauss(0, 1) for _ in range(6)] if vector else None
        return request(self.text(1) if text else None, vector, limit=random.choice([1, 5, 100]), **options)

    def records(self):
        page = {"next_after": None}
        while True:
            query = {"limit": 100, "view": "retained", "after": page["next_after"]}
            reply = self.company.admin.query_company_memory(workspace_id=self.company.workspace_id(), filter=query)
            yield from (entry["record"] for entry in reply["page"]["entries"])
            if not (page := reply["page"])["next_after"]:
                return


def rounded(value):
    if isinstance(value, dict):
        return {name: rounded(each) for name, each in value.items() if name != "ranking"}
    if isinstance(value, list):
        return [rounded(each) for each in value]
    return pytest.approx(value, rel=1e-12, abs=1e-14) if isinstance(value, float) else value


@pytest.mark.rule("SCAN-1", "SCAN-2", "SCAN-3", "SCAN-4", "RANK-1", "RANK-3", "RANK-4")
@pytest.mark.parametrize(("seed", "count", "rounds"), [(1, 4, 40), (2, 12, 40), (3, 140, 12)])
def test_every_search_agrees_with_brute_force(acme, seed, count, rounds):
    workspace, compared = Workspace(acme, Random(seed)), 0
    workspace.fill(count)
    for _ in range(rounds):
        for _ in range(workspace.random.randint(0, 4)):
            workspace.change()
        records = list(workspace.records())
        for name, fields in (workspace.query() for _ in range(4)):
            before, response, after = clock.now(acme), acme.writer.send(name, **fields), clock.now(acme)
            if any(before <= expiry <= after for expiry in workspace.expiries):
                continue
            page, scanned_bytes = Model(records, workspace.bindings, before).page(fields["query"])
            found = {key: value for key, value in response.json()["page"].items() if key != "ranking"}
            assert found == rounded(page), fields
            assert int(response.headers["X-Qilbee-Scanned-Bytes"]) == scanned_bytes
            compared += 1
    assert compared > 2 * rounds
