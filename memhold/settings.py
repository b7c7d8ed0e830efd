"""What an operator can configure about a running server."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Settings:
    database_url: str = field(repr=False)  # It may hold a password.
    retrieval_slots: int = 2
    retrieval_wait_ms: int = 10_000
    prepared_statements: bool = True
    cors_origin: str | None = None
    client_timeout_seconds: int = 30
    log_level: str = "warning"
    metrics: bool = False
    embedder: str = field(default="none", repr=False)
    embedder_model: str = ""
    embedder_key: str | None = field(default=None, repr=False)
    index_memory_mib: int = 1024
    max_embedding_dimensions: int = 32_768
    max_scan_bytes: int = 67_108_864
