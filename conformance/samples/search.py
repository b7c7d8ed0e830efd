"""Vectors, searches and recall."""

from conformance import searching
from conformance.samples import once

_VECTOR = [0.5, -2, 0.25]


@once
def _searcher(stage):
    for receipt in stage.records:
        searching.attach(stage.writer, receipt, _VECTOR)
    return stage.writer


def attach_memory_embedding(stage):
    return stage.writer, searching.attachment(stage.new_record(), _VECTOR)


def search_memory_semantic(stage):
    return _searcher(stage), searching.request(vector=_VECTOR)[1]


def search_memory_lexical(stage):
    return _searcher(stage), searching.request("invoice address")[1]


def search_memory_hybrid(stage):
    return _searcher(stage), searching.request("invoice address", _VECTOR)[1]


def list_ranking_profiles(stage):
    return stage.writer, {}


def recall_memory(stage):
    return _searcher(stage), {"query": {"text": "Why is the invoice held?"}}
