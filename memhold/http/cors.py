"""Lets pages of one other origin call the API."""

from typing import Any

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from memhold.http.dispatch import EVERY_RESPONSE


class CrossOrigin(CORSMiddleware):
    def __init__(self, app: ASGIApp, origin: str) -> None:
        super().__init__(
            app,
            allow_origins=[origin],
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "Content-Type"],
            expose_headers=["Memhold-Failed-Index", "X-Request-Id"],
            max_age=300,
        )

    def preflight_response(self, request_headers: Headers) -> Any:
        response = super().preflight_response(request_headers)
        response.headers.update(EVERY_RESPONSE)
        # Starlette's refusal is plain text. The application refuses OPTIONS too, in the contract's envelope.
        return response if response.status_code == 200 else self.app
