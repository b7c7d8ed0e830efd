"""A fresh, valid request for every operation. Nothing here needs pytest.

Each module has one function per operation, named as the client names it. It takes a `Stage`, stores whatever its
request needs, and returns the client and the fields to call with. Requests are independent: any number can be
built first and then sent once each, in any order. Helpers start with an underscore.
"""

from dataclasses import dataclass
from functools import cache, cached_property, wraps

from conformance.client import Client, new_key, payload
from conformance.companies import Company
from conformance.discovery import definitions


class Stage:
    """A new company for samples to act in. A memory's text has `size` bytes; lists and batches have `count` items."""

    def __init__(self, master, *, size=200, count=3, visibility="shared"):
        self.master, self.size, self.count, self.visibility = master, size, count, visibility
        self.company, self.marker, self.kept = Company(master, "sample"), new_key(), {}
        self.admin, self.anonymous = self.company.admin, master.api.client()

    @cached_property
    def writer(self):
        return self.company.writer.at(agent_id=f"agent-{new_key()}", visibility=self.visibility)

    @cached_property
    def records(self):
        """Receipts of memories that no sample changes."""
        return self.writer.create_many([self.payload() for _ in range(max(self.count, 2))])

    @cached_property
    def workspace_id(self):
        """The writer's workspace, once it holds `records`."""
        assert self.records
        return self.company.workspace_id(self.writer)

    def text(self):
        return (f"{self.marker} The invoice is held until the address is confirmed. " * self.size)[: self.size]

    def payload(self):
        return payload(self.text(), tags=["sample"])

    def new_record(self):
        return self.writer.create(self.text())


def once(prepare):
    """Decorate a helper whose result every sample of a stage can share."""

    @wraps(prepare)
    def kept(stage, *arguments):
        if (prepare, arguments) not in stage.kept:
            stage.kept[prepare, arguments] = prepare(stage, *arguments)
        return stage.kept[prepare, arguments]

    return kept


@dataclass
class Sample:
    name: str
    client: Client
    fields: dict

    def __post_init__(self):
        self.token = self.client.token
        self.method, self.path, self.query, self.body = self.client.prepare(self.name, **self.fields)

    def send(self):
        return self.client.send(self.name, **self.fields)

    def by(self, other):
        """The same request, with another client's token."""
        return Sample(self.name, other.at(**self.client.scope), self.fields)


@cache
def builders():
    return dict(definitions(__name__))


def build(name, stage):
    return Sample(name, *builders()[name](stage))
