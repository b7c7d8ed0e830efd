"""Every way that a request can fail. A class's docstring is its default message."""

from typing import ClassVar, Self


class MemholdError(Exception):
    status: ClassVar[int]
    code: str

    def __init__(self, message: str | None = None, *, code: str | None = None) -> None:
        self.message = message or type(self).__doc__ or ""
        self.code = code or self.code
        self.headers: dict[str, str] = {}
        super().__init__(self.message)

    def in_batch_at(self, index: int) -> Self:
        self.message = f"Command {index}: {self.message}"
        self.headers["Memhold-Failed-Index"] = str(index)
        return self


class InvalidRequest(MemholdError):
    """The request is not valid."""

    status, code = 400, "invalid_request"


class Unauthorized(MemholdError):
    """Send a live token in the header "Authorization: Bearer <token>"."""

    status, code = 401, "unauthorized"


class InvalidLogin(MemholdError):
    """The login was refused. Check what you entered. Five wrong passwords in a row block it for five minutes."""

    status, code = 401, "invalid_login"


class Forbidden(MemholdError):
    """The credential does not allow this."""

    status, code = 403, "forbidden"


class RouteNotFound(MemholdError):
    """There is no such route. /openapi.json lists them all."""

    status, code = 404, "not_found"


class RecordNotFound(MemholdError):
    """There is no such record."""

    status, code = 404, "record_not_found"


class ReviewNotFound(MemholdError):
    """There is no such record or review."""

    status, code = 404, "review_not_found"


class TenantNotFound(MemholdError):
    """There is no such company."""

    status, code = 404, "tenant_not_found"


class CheckpointNotFound(MemholdError):
    """There is no such checkpoint."""

    status, code = 404, "checkpoint_not_found"


class RecoveryNotFound(MemholdError):
    """No recovery made this revision of the checkpoint."""

    status, code = 404, "recovery_not_found"


class MethodNotAllowed(MemholdError):
    """This route does not take that method."""

    status, code = 405, "method_not_allowed"


class RevisionConflict(MemholdError):
    """The expected revision is not the current one."""

    status, code = 409, "revision_conflict"


class IdempotencyConflict(MemholdError):
    """This idempotency key was used for another command."""

    status, code = 409, "idempotency_conflict"


class JournalHistoryConflict(MemholdError):
    """The cursor is not part of this journal's history."""

    status, code = 409, "journal_history_conflict"


class CheckpointRegression(MemholdError):
    """The checkpoint would move backwards."""

    status, code = 409, "checkpoint_regression"


class BodyTooLarge(MemholdError):
    """The body is too large."""

    status, code = 413, "invalid_request"


class LoginRateLimited(MemholdError):
    """There have been too many login attempts. Try again in a minute."""

    status, code = 429, "login_rate_limited"


class InternalError(MemholdError):
    """The server failed. A write may have committed: send it again under the same idempotency key."""

    status, code = 500, "internal_error"


class StorageInconsistency(MemholdError):
    """Stored data failed an integrity check."""

    status, code = 500, "storage_inconsistency"


class Busy(MemholdError):
    """The server is busy. Try again shortly."""

    status, code = 503, "retrieval_busy"


class LoginBusy(MemholdError):
    """The server is busy checking passwords. Try again shortly."""

    status, code = 503, "login_busy"


class NotReady(MemholdError):
    """The database does not answer, or its schema is not this release's."""

    status, code = 503, "not_ready"
