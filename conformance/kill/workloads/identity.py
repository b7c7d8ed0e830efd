"""Keys, issued and revoked. Neither request can be repeated blindly."""

from contextlib import suppress

from conformance.kill.history import Unanswered
from conformance.kill.workload import Workload

_SPEC = {"subject_id": "reader", "capabilities": ["memory_read"], "grants": []}


class Revocations(Workload):
    def step(self, random):
        with suppress(Unanswered):
            key = self.admin.issue_credential(spec=_SPEC)["credential"]
            if random.random() < 0.7:
                self.admin.revoke_credential(id=key["id"], expected_revision=key["revision"])

    def check(self):
        revoked = {each.fields["id"] for each in self.acknowledged("revoke_credential")}
        attempted = {each.fields["id"] for each in self.history if each.name == "revoke_credential"}
        for each in self.acknowledged("issue_credential"):
            key = each.answer["credential"]["id"]
            stored = self.company.admin.send("get_credential", id=key).json().get("credential")
            if stored is None:
                yield f"lost the key {key}"
                continue
            works = self.company.client_of(each.answer).send("get_identity").is_success
            if works and key in revoked:
                yield f"lost the revocation of {key}"
            if not works and key not in attempted:
                yield f"the key {key} does not work, and nobody revoked it"
            if [event["action"] for event in stored["history"]] != (["issued"] if works else ["issued", "revoked"]):
                yield f"the history of the key {key} disagrees with its state"
