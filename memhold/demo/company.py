"""Larkspur Cycles, an invented bicycle shop whose agents answer customers, buy parts and keep the books."""

import time

from memhold.demo.api import Api
from memhold.demo.desk import Desk, payload

COMPANY = "larkspur-cycles"

_SUPPORT, _SUPPLY, _FINANCE = "support", "supply", "finance"
_NAMES = {
    "helpdesk": "Customer helpdesk",
    "buyer": "Parts buyer",
    "bookkeeper": "Invoice checker",
    "assistant": "Personal assistant",
}
_KEY_SECONDS = 30 * 86_400


def fill(admin: Api) -> None:
    agents = _issue(admin, "agent-runtime", "memory_write", _SUPPORT, _SUPPLY, _FINANCE)
    reviewer = _issue(admin, "quality-review", "memory_review", _SUPPORT, _FINANCE)
    indexer = _issue(admin, "search-service", "memory_checkpoint", _SUPPORT, _SUPPLY)
    warehouse = _issue(admin, "data-warehouse", "memory_checkpoint", _SUPPORT, _FINANCE)

    _private_notes(admin)
    _finance(Desk(agents, _FINANCE, "bookkeeper", mission="q1-close"), reviewer)
    _supply(Desk(agents, _SUPPLY, "buyer"))
    _support(Desk(agents, _SUPPORT, "helpdesk"), reviewer)

    Desk(indexer, _SUPPORT, "helpdesk").follow_memory("search-index", 11)
    Desk(indexer, _SUPPLY, "buyer").follow_memory("search-index", 5)
    Desk(indexer, _SUPPORT, "helpdesk").follow_relations("graph-cache", 3)
    Desk(indexer, _SUPPLY, "buyer").follow_relations("graph-cache", 1)
    Desk(warehouse, _SUPPORT, "helpdesk").follow_memory("nightly-export", 4)
    Desk(warehouse, _FINANCE, "bookkeeper", mission="q1-close").follow_legacy("ledger-sync", 2)

    for agent_id, name in _NAMES.items():
        if admin.post("/api/v1/company/agents/read", agent_id=agent_id)["agent"]["profile"] is None:
            command = {"agent_id": agent_id, "display_name": name, "expected_revision": 0}
            admin.post("/api/v1/company/agents/commands", command=command | {"idempotency_key": f"demo-{agent_id}"})


def _issue(admin: Api, subject: str, capabilities: str, *projects: str) -> Api:
    """A key whose secret is forgotten when this process ends."""
    policy = {
        "version": "company_scopes_v1",
        "projects": {"mode": "only", "ids": projects},
        "agents": {"mode": "all"},
        "missions": {"mode": "all"},
        "allow_unassigned_mission": True,
        "visibilities": ["shared", "private"],
    }
    spec = {
        "subject_id": subject,
        "capabilities": ["memory_read", *capabilities.split()],
        "grants": [],
        "scope_policy": policy,
        "expires_at_millis": int(time.time() + _KEY_SECONDS) * 1000,
    }
    return Api(admin.url, admin.post("/api/v1/credentials", spec=spec)["secret"])


def _private_notes(admin: Api) -> None:
    owner = _issue(admin, "shop-manager", "memory_write memory_checkpoint", _SUPPORT)
    notes = Desk(owner, _SUPPORT, "assistant", "private")
    notes.remember(payload("Conversation", "2026-02-02", "Wants the weekly summary on Monday, in five lines.", "style"))
    notes.remember(payload("Decision", "2026-02-16", "Keep Thursday afternoons free for the workshop.", "calendar"))
    notes.follow_memory("phone-sync", 2)

    leaver = _issue(admin, "seasonal-mechanic", "memory_write", _SUPPORT)
    Desk(leaver, _SUPPORT, "assistant", "private").remember(
        payload("Conversation", "2026-01-12", "Cannot work the early shift until the end of term.", "calendar")
    )
    key = leaver.call("/api/v1/identity")["credential"]
    admin.post(f"/api/v1/credentials/{key['id']}/revoke", expected_revision=key["revision"])


def _finance(desk: Desk, reviewer: Api) -> None:
    desk.remember(payload("Error", "2026-03-02", "The bank export for 28 February came with no header row.", "bank"))
    rule = desk.remember(payload("Decision", "2026-03-03", "Invoices above €5,000 need a second approval.", "policy"))
    desk.remember(payload("TaskExecution", "2026-03-04", "Matched 212 of 214 February invoices to orders.", "invoices"))
    Desk(reviewer, desk.project, desk.agent, mission=desk.mission).review(rule, "approved", "Finance handbook, 4.2")


def _supply(desk: Desk) -> None:
    lead = desk.remember(payload("Observation", "2026-02-09", "Wheel rims arrive 10 days after an order.", "rims"))
    desk.derive(payload("Decision", "2026-02-10", "Reorder rims when stock falls to 40.", "rims"), "stock-plan", lead)
    strike = desk.remember(payload("Observation", "2026-03-05", "A port strike is holding up sea freight.", "freight"))
    late = desk.update(lead, payload("Observation", "2026-03-06", "Wheel rims now take 24 days to arrive.", "rims"))
    air = desk.remember(payload("TaskExecution", "2026-03-09", "Ordered 60 rims by air to cover April.", "freight"))
    desk.relate(strike, "causal_claim", late, "The carrier's notice of 5 March")
    desk.relate(late, "temporal_before", air, "Purchase order 7731")


def _support(desk: Desk, reviewer: Api) -> None:
    sale = "The winter service offer takes 20% off a full tune-up."
    desk.remember(payload("Observation", "2026-01-05", sale, "offers", until="2026-02-28"))
    desk.delete(desk.remember(payload("Conversation", "2026-03-02", "A customer pasted a card number into the chat.")))

    wet = desk.remember(
        payload("Conversation", "2026-03-03", "Ticket 4182: the Commuter 3's brakes squeal after rain.", "brakes")
    )
    pads = desk.remember(
        payload("TaskExecution", "2026-03-06", "The workshop found glazed pads on nine bikes of batch C3-11.", "brakes")
    )
    cause = desk.derive(
        payload("Observation", "2026-03-09", "Batch C3-11 left the factory with the wrong brake pads.", "brakes"),
        "ticket-summary",
        wet,
        pads,
    )
    claim = desk.remember(payload("Observation", "2026-03-10", "Brake pads are covered for life.", "warranty"))
    Desk(reviewer, desk.project, desk.agent).review(claim, "rejected", "Warranty terms, section 3")
    terms = desk.remember(payload("Decision", "2026-03-10", "Worn parts are replaced at the owner's cost.", "warranty"))
    fixed = desk.remember(
        payload("Conversation", "2026-03-11", "Ticket 4207: new pads cured the squeal on the first ride.", "brakes")
    )
    offer = desk.derive(
        payload(
            "Decision",
            "2026-03-12",
            "Offer free brake pads to every owner of a Commuter 3 from batch C3-11.",
            "brakes",
            "warranty",
            context="Check the batch on the frame sticker, then book a 20-minute workshop slot.",
        ),
        "policy-draft",
        cause,
    )
    desk.relate(fixed, "supports", offer, "Ticket 4207")
    desk.relate(offer, "contradicts", terms, "Warranty terms, section 3")
    desk.relate(wet, "same_entity", fixed, "The same frame number")
