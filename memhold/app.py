"""Builds the ASGI application: Connexion's middlewares, driven by the document, in front of the handlers."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from functools import partial
from typing import Any

from connexion.middleware.exceptions import ExceptionMiddleware
from connexion.middleware.main import ConnexionMiddleware
from starlette.routing import Router
from starlette.types import ASGIApp

from domain.errors import Busy
from domain.values import MIB
from handlers.admission import Pool
from handlers.call import Services
from handlers.login_guard import LoginGuard
from memhold.http import failures
from memhold.http.cors import CrossOrigin
from memhold.http.dispatch import Dispatch
from memhold.http.observing import Observing
from memhold.http.routing import Routing
from memhold.http.security import Security
from memhold.http.shedding import Shedding
from memhold.http.validation import Validation
from memhold.http.view import find_handler, routing_view
from memhold.metrics import Metrics
from memhold.settings import Settings
from persistence.storage import Storage
from search.embedders import Embedder, Endpoint, Local
from search.embedding import Embedding
from search.library import Library


def create_app(settings: Settings) -> ASGIApp:
    storage = Storage(settings.database_url, prepared_statements=settings.prepared_statements)
    embedder = _embedder(settings)
    services = Services(
        storage=storage,
        retrieval=Pool(settings.retrieval_slots, settings.retrieval_wait_ms / 1000, Busy),
        logins=LoginGuard(),
        library=Library(storage, settings.index_memory_mib * MIB),
        embedding=Embedding(storage, embedder) if embedder else None,
        max_embedding_dimensions=settings.max_embedding_dimensions,
        max_scan_bytes=settings.max_scan_bytes,
    )

    @asynccontextmanager
    async def lifespan(app: object) -> AsyncIterator[None]:
        async with services.embedding.running() if services.embedding else nullcontext():
            yield
        await storage.close()

    middlewares: list[Any] = [
        ExceptionMiddleware,
        Routing,
        partial(Security, storage=storage),
        Shedding,
        Validation,
        partial(Dispatch, services=services),
    ]
    if settings.metrics or settings.log_level == "info":
        metrics = Metrics(services.retrieval.waiting) if settings.metrics else None
        middlewares.insert(0, partial(Observing, metrics=metrics))
    app = ConnexionMiddleware(Router(lifespan=lifespan), middlewares=middlewares, resolver=find_handler)
    app.add_api(routing_view())
    app.add_error_handler(Exception, failures.respond)
    return CrossOrigin(app, settings.cors_origin) if settings.cors_origin else app


def _embedder(settings: Settings) -> Embedder | None:
    if settings.embedder == "none":
        return None
    if settings.embedder == "local":
        return Local(settings.embedder_model)
    return Endpoint(settings.embedder, settings.embedder_model, settings.embedder_key)
