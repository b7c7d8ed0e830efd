"""The company administrator's routes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack

from memhold_client.calls import Calls
from memhold_client.flows import Flow, Pages, Runner, listing, method

if TYPE_CHECKING:
    from memhold_client import types
    from memhold_client.memory import ListFilters

_FULL_PAGE = {"limit": 100}


class Admin(Calls[Runner]):
    @listing
    def credentials(self) -> Pages[types.Credential]:
        """Yield the company's keys, revoked and expired ones too."""
        return Pages(self._caller.page("listCredentials"))

    @method
    def issue(self, **spec: Unpack[types.CredentialSpecInput]) -> Flow[types.CredentialSecretReply]:
        """Issue a key. Only this reply shows its secret."""
        return self._caller.call("issueCredential", {"spec": spec})

    @method
    def rotate(self, credential: types.Credential) -> Flow[types.CredentialSecretReply]:
        """Replace a key's secret. The old one stops working at once."""
        return self._change("rotateCredential", credential)

    @method
    def revoke(self, credential: types.Credential) -> Flow[types.Credential]:
        """Revoke a key for good."""
        reply: types.CredentialReply = yield from self._change("revokeCredential", credential)
        return reply["credential"]

    @listing
    def agents(self) -> Pages[types.NamedAgent]:
        """Yield every agent that has used the company's memory."""
        return Pages(self._caller.page("queryAgents", {"query": _FULL_PAGE}))

    @listing
    def workspaces(self) -> Pages[types.Workspace]:
        """Yield every workspace that holds records, private ones too."""
        return Pages(self._caller.page("listWorkspaces", None, _FULL_PAGE))

    @listing
    def records(
        self,
        selection: types.WorkspaceSelection | None = None,
        *,
        view: types.View = "current",
        **filters: Unpack[ListFilters],
    ) -> Pages[types.CompanyEntry]:
        """Yield the company's records, newest first. The view `retained` adds those that agents are not served."""
        body = {"selection": selection or {}, "view": view, "query": {**_FULL_PAGE, **filters}}
        return Pages(self._caller.page("queryCompanyMemoryOrdered", body))

    @method
    def erase(self, selection: types.SubjectErasure | types.WorkspaceErasure, *, reason: str) -> Flow[int]:
        """Erase the selected records' content for good, in as many requests as it takes, and return their number."""
        erased = 0
        while True:
            body = {"selection": selection, "reason": reason}
            reply: types.EraseReply = yield from self._caller.call("eraseMemory", body)
            erased += reply["erased_records"]
            if reply["remaining_records"] == 0:
                return erased

    @listing
    def access_log(self) -> Pages[types.AccessEntry]:
        """Yield each erasure and each administrator's read of private content, newest first."""
        return Pages(self._caller.page("queryAccessLog", _FULL_PAGE))

    def _change(self, operation: str, credential: types.Credential) -> Flow[Any]:
        return self._caller.call(operation, {"expected_revision": credential["revision"]}, {"id": credential["id"]})
