"""Attached vectors, the three exact searches, and recall."""

import time
from collections.abc import Sequence

from domain.attachment import Attachment
from domain.errors import InvalidRequest
from domain.values import MIB, Json
from domain.workspaces import Workspace
from handlers.call import Call, presuming, reply, scoped_reply
from search import exact
from search.library import Answer, Search
from search.recall import Recall

_INDEX_BYTES_A_RECORD = 64


@presuming
async def attach_memory_embedding(call: Call) -> Json:
    workspace = call.caller.workspace(call.input["scope"])
    _check_ceilings(call, call.input)
    receipt = await call.commit(workspace, Attachment(call.caller.author, call.input))
    return reply(receipt=receipt.json())


@presuming
async def search_memory_semantic(call: Call) -> Json:
    found = await _search_exactly(call, exact.Semantic)
    call.reply_headers["X-Qilbee-Ranking-Version"] = exact.SEMANTIC_VERSION
    call.reply_headers["X-Qilbee-Retrieval-Micros"] = str(found.pop("timing")["retrieval_micros"])
    return found


@presuming
async def search_memory_lexical(call: Call) -> Json:
    return await _search_exactly(call, exact.Lexical) | {"mode": "lexical", "ranking_version": exact.LEXICAL_VERSION}


@presuming
async def search_memory_hybrid(call: Call) -> Json:
    version = call.input["query"]["ranking_version"]
    return await _search_exactly(call, exact.Hybrid) | {"mode": "hybrid", "ranking_version": version}


async def list_ranking_profiles(call: Call) -> Json:
    services = call.services
    return reply(
        component_versions={"lexical": exact.LEXICAL_VERSION, "semantic": exact.SEMANTIC_VERSION},
        hybrid_profiles=list(exact.PROFILES.values()),
        execution_limits={
            "scope": "server_instance",
            "max_embedding_dimensions": services.max_embedding_dimensions,
            "max_scan_bytes": services.max_scan_bytes,
            "max_concurrent_retrievals": services.retrieval.slots,
            "default_scan_bytes": 8 * MIB,
            "vector_request_body_bytes": 2 * MIB,
        },
    )


async def recall_memory(call: Call) -> Json:
    workspaces = [call.caller.workspace(scope) for scope in call.input["scopes"]]
    query, embedding = call.input["query"], call.services.embedding
    # Before the slot, so that a slow embedder keeps no other read waiting.
    vector = await embedding.of_query(query["text"]) if embedding else None
    await call.take_slot()
    answer = await _search(call, workspaces, Recall(query, embedding.model if embedding else None, vector))
    return reply(hits=answer.hits, **answer.report)


async def _search_exactly(call: Call, kind: type[exact.ExactSearch]) -> Json:
    workspace, query = call.caller.workspace(call.input["scope"]), call.input["query"]
    _check_ceilings(call, query)
    await call.take_slot()
    started = time.perf_counter_ns()
    search = kind(query)
    answer = await _search(call, [workspace], search)
    timing = {"retrieval_micros": (time.perf_counter_ns() - started) // 1000}
    call.reply_headers = {
        "X-Qilbee-Candidate-Selection-Version": "current_records_v1",
        "X-Qilbee-Scanned-Records": str(search.scan.records),
        "X-Qilbee-Scanned-Bytes": str(search.scan.bytes),
        "X-Qilbee-Candidate-Index-Bytes": str(search.scan.records * _INDEX_BYTES_A_RECORD),
    }
    return scoped_reply(workspace, page={"hits": answer.hits, **answer.report}, timing=timing)


async def _search(call: Call, workspaces: Sequence[Workspace], search: Search) -> Answer:
    answer = await call.services.library.search(workspaces, search, call.presumption)
    for workspace in workspaces:
        await call.register_agent(workspace)
    return answer


def _check_ceilings(call: Call, fields: Json) -> None:
    most_bytes, most_dimensions = call.services.max_scan_bytes, call.services.max_embedding_dimensions
    if fields.get("scan_bytes_limit", 0) > most_bytes:
        raise InvalidRequest(f"This server scans at most {most_bytes:,} bytes.", code="retrieval_scan_limit")
    if "space" in fields and fields["space"]["dimensions"] > most_dimensions:
        message = f"This server takes at most {most_dimensions:,} dimensions."
        raise InvalidRequest(message, code="embedding_dimension_limit")
