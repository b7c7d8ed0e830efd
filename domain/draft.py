"""One commit to one workspace, while it is being decided."""

from collections.abc import Iterable
from typing import Protocol, TypeVar, cast

from domain.agents import Registration
from domain.errors import MemholdError
from domain.journal import Event, Head
from domain.stored import Place, S, Store, Stored
from domain.values import Json
from domain.workspaces import Workspace

R_co = TypeVar("R_co", covariant=True)
R = TypeVar("R")


class Command(Protocol[R_co]):
    """A change to a workspace. It may be decided more than once, and only one decision is ever committed."""

    def wants(self, workspace: Workspace) -> Iterable[Place]:
        """What it is sure to read, so that a whole group's reads take one statement."""
        ...

    def apply(self, draft: "Draft") -> R_co: ...


class Draft:
    """The workspace as stored, overlaid with the writes of the commands decided so far. It is itself a `Store`."""

    def __init__(self, workspace: Workspace, head: Head, store: Store, now: int) -> None:
        self.workspace = workspace
        self.head = head
        self.now = now
        self.written: dict[Place, Stored] = {}
        self.replaced: set[Place] = set()
        """The places in `written` that have a row already."""
        self.tips: dict[str, Event] = {}
        self.registration: Registration | None = None
        self._store = store
        self._undo: list[tuple[Place, Stored | None]] = []

    def attempt(self, command: Command[R]) -> R | MemholdError:
        """Apply a command whole, or return its refusal and leave no trace of it."""
        tips, registration = self.tips.copy(), self.registration
        self._undo.clear()
        try:
            return command.apply(self)
        except MemholdError as refusal:
            self.tips, self.registration = tips, registration
            for place, earlier in reversed(self._undo):
                if earlier is None:
                    del self.written[place]
                    self.replaced.discard(place)
                else:
                    self.written[place] = earlier
            return refusal

    def get(self, kind: type[S], workspace: Workspace, *key: str | int) -> S | None:
        written = self.written.get((kind, workspace, key))
        return cast(S, written) if written else self._store.get(kind, workspace, *key)

    def read_ahead(self, places: Iterable[Place]) -> dict[Place, Stored | None]:
        places = list(places)
        stored = self._store.read_ahead(place for place in places if place not in self.written)
        return stored | {place: self.written[place] for place in places if place in self.written}

    def add(self, item: Stored) -> None:
        place = (type(item), self.workspace, item.key)
        self._undo.append((place, self.written.get(place)))
        self.written[place] = item

    def replace(self, item: Stored) -> None:
        place = (type(item), self.workspace, item.key)
        if place not in self.written:
            self.replaced.add(place)
        self.add(item)

    def tip(self, stream: str) -> Event | None:
        return self.tips.get(stream) or self.head.tip(self.workspace, stream)

    def activate(self, stream: str) -> Event:
        """Return the journal's tip, starting the journal if it is absent."""
        return self.tip(stream) or self._extend(Event.baseline(self.workspace, stream))

    def append(self, stream: str, change: Json) -> Event:
        return self._extend(self.activate(stream).followed_by(self.workspace, change))

    @property
    def sequences(self) -> dict[str, int | None]:
        return self.head.sequences | {stream: tip.sequence for stream, tip in self.tips.items()}

    @property
    def agent_is_registered(self) -> bool:
        return self.head.agent_is_registered or self.registration is not None

    def _extend(self, event: Event) -> Event:
        self.add(event)
        self.tips[event.stream] = event
        return event
