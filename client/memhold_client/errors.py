"""Everything that a call can raise, with one class for each of the server's error codes."""

from collections.abc import Sequence
from typing import Any, ClassVar


class MemholdError(Exception):
    """The base of them all."""

    operation: str | None = None
    """The ID of the operation that failed."""
    command: dict[str, Any] | None = None
    """A keyed command's body as sent. `call(error.operation, error.command)` repeats it without writing twice."""
    receipts: Sequence[Any] = ()
    """What `remember_many` had stored before it failed."""


class ConnectionFailed(MemholdError):
    """No answer came. A write may or may not have committed."""


class UnexpectedReply(MemholdError):
    """The answer is not one that Memhold gives: a redirect, say, or a proxy's error page."""

    status: int | None = None


class ReconciliationNeeded(MemholdError):
    """A consumer's destination, its checkpoint and the feed no longer tell one story. See `Consumer.reconcile`."""


class ApiError(MemholdError):
    """The server refused the request, or failed at it. A code newer than this client raises this class itself."""

    code: str
    status: int
    failed_index: int | None = None
    """Which command of a batch failed."""

    by_code: ClassVar[dict[str, type["ApiError"]]] = {}

    def __init_subclass__(cls, code: str | None = None) -> None:
        if code is not None:
            cls.code = code
            cls.by_code[code] = cls


class InvalidRequest(ApiError, code="invalid_request"):
    """The request breaks a rule or a limit, which the message names."""


class UnsupportedContractVersion(ApiError, code="unsupported_contract_version"):
    """The route does not speak this `contract_version`."""


class EmbeddingDimensionLimit(ApiError, code="embedding_dimension_limit"):
    """The vector has no dimensions, or more than the operator allows."""


class RetrievalScanLimit(ApiError, code="retrieval_scan_limit"):
    """`scan_bytes_limit` is 0, or more than the operator allows."""


class Unauthorized(ApiError, code="unauthorized"):
    """The token is missing, unknown, expired or revoked."""


class InvalidLogin(ApiError, code="invalid_login"):
    """The login was refused."""


class Forbidden(ApiError, code="forbidden"):
    """The key lacks the capability or the scope."""


class NotFound(ApiError, code="not_found"):
    """The server has no such route."""


class RecordNotFound(ApiError, code="record_not_found"):
    """The record or relation is absent from this scope, or is withheld."""


class ReviewNotFound(ApiError, code="review_not_found"):
    """There is no such record or review."""


class TenantNotFound(ApiError, code="tenant_not_found"):
    """There is no such company."""


class CheckpointNotFound(ApiError, code="checkpoint_not_found"):
    """The consumer has no checkpoint."""


class RecoveryNotFound(ApiError, code="recovery_not_found"):
    """No recovery made that revision of the checkpoint."""


class MethodNotAllowed(ApiError, code="method_not_allowed"):
    """The path takes another method."""


class RevisionConflict(ApiError, code="revision_conflict"):
    """Someone changed it first. Read it again and decide afresh."""


class IdempotencyConflict(ApiError, code="idempotency_conflict"):
    """The key was used for another command, or the record is derived and cannot be updated."""


class JournalHistoryConflict(ApiError, code="journal_history_conflict"):
    """The cursor is not part of the feed's history."""


class CheckpointRegression(ApiError, code="checkpoint_regression"):
    """The checkpoint would move backwards."""


class LoginRateLimited(ApiError, code="login_rate_limited"):
    """There were too many login attempts."""


class InternalError(ApiError, code="internal_error"):
    """The server or its storage failed. A write may or may not have committed."""


class StorageInconsistency(ApiError, code="storage_inconsistency"):
    """Stored data failed an integrity check. Tell the operator."""


class RetrievalBusy(ApiError, code="retrieval_busy"):
    """The server had no capacity, and did not start on the request."""


class LoginBusy(ApiError, code="login_busy"):
    """The server had no capacity to check a password."""


class NotReady(ApiError, code="not_ready"):
    """The server's database does not answer, or is not migrated."""
