"""The options of `memhold serve` that concern search."""

import functools
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

from memhold.commands.options import Command, identifier, option
from memhold.settings import Settings

_LOCAL_MODEL = "Xenova/all-MiniLM-L6-v2"


def _can_run_a_model() -> bool:
    return all(map(find_spec, ["huggingface_hub", "onnxruntime", "tokenizers"]))


def _embedder(value: str) -> str:
    if value == "local" and not _can_run_a_model():
        raise ValueError("local needs Memhold's extra `embeddings`. In the checkout, run: pip install '.[embeddings]'")
    url = urlsplit(value)
    if value not in ("local", "none") and not (url.scheme in ("http", "https") and url.hostname and url.port != 0):
        raise ValueError("must be local, none, or the address of an OpenAI-style API, such as https://host/v1")
    return value


def _key(value: str) -> str:
    if not (value.isascii() and value.strip().isprintable()):
        raise ValueError("must be one line of ASCII")
    return value.strip()


_OPTIONS = [
    option(
        "--embedder",
        type=_embedder,
        metavar="local|none|URL",
        default=lambda: "local" if _can_run_a_model() else "none",
        show_default="local if installed",
        help="What makes recall's vectors. Only a URL sends memories off this machine.",
    ),
    option(
        "--embedder-model",
        type=identifier,
        metavar="NAME",
        show_default=f"{_LOCAL_MODEL} for local",
        help="The endpoint's model; for local, a folder or a Hugging Face repository.",
    ),
    option("--embedder-key", type=_key, metavar="KEY", help="The endpoint's key. Prefer the variable."),
    option(
        "--index-memory-mib",
        type=click.IntRange(min=1),
        default=Settings.index_memory_mib,
        help="Keep this much of search indexes in each process.",
    ),
    option(
        "--max-embedding-dimensions",
        type=click.IntRange(1, 32_768),
        default=Settings.max_embedding_dimensions,
        help="Refuse to attach or search longer vectors.",
    ),
    option(
        "--max-scan-bytes",
        type=click.IntRange(8_388_608, 268_435_456),
        default=Settings.max_scan_bytes,
        help="The highest scan_bytes_limit that a search may ask for.",
    ),
]


def with_search_options(command: Command) -> Command:
    @functools.wraps(command)
    def configured(embedder: str, embedder_model: str | None, **arguments: Any) -> None:
        if embedder not in ("local", "none") and not embedder_model:
            raise click.UsageError("An endpoint needs --embedder-model.")
        model = embedder_model or _LOCAL_MODEL
        if embedder == "local" and model.startswith((".", "/", "~")):
            if not (folder := Path(model).expanduser().resolve()).is_dir():
                raise click.UsageError(f"--embedder-model: {folder} is not a folder.")
            model = str(folder)
        command(embedder=embedder, embedder_model=model, **arguments)

    decorated: Command = configured
    for add_option in reversed(_OPTIONS):
        decorated = add_option(decorated)
    return decorated
