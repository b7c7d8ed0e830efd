"""The exact searches: their fixed values and limits, and the indexes behind them."""

import math
from random import Random

import pytest

from conformance import clock
from conformance.client import at_once, payload, refused
from conformance.companies import Company
from conformance.searching import attach, recall, request, search, space, texts
from conformance.storage import size


def scores(page):
    return [hit["score"] for hit in page["hits"]]


@pytest.mark.rule("RANK-3")
def test_bm25_gives_the_contracts_check_value(acme, globex):
    acme.writer.create_many(map(payload, ["kiln glaze glaze", "kiln shelf", "clay"]))
    for stranger in (globex.writer, acme.writer.at(visibility="private")):
        stranger.create("glaze")

    page = search(acme.writer, "Glaze, kiln! GLAZE")

    assert scores(page) == pytest.approx([1.572561202683896, 0.470003629245736], rel=1e-14)


@pytest.mark.rule("RANK-2")
@pytest.mark.parametrize(
    ("text", "words", "not_words"),
    [
        ("Don't re_try v2.5", "don t re try v2 5", "dont v 2"),
        ("ÉCOLE Straße İ", "école straße İ", "ecole strasse i"),
        ("e\u0301cole", "e cole", "école"),
        ("हिन्दी", "हिन दी", "ह द"),
        ("½ x² 水曜日です", "½ x² 水曜日です", "x 水曜日 1"),
        ("ab a\0b", "ab a b", "\u6261"),
    ],
)
def test_words_are_split_and_then_lowercased(acme, text, words, not_words):
    acme.writer.create(content={"primary": "", "secondary": text}, tags=not_words.split())

    assert [search(acme.writer, word)["matched_records"] for word in words.split()] == [1] * len(words.split())
    assert search(acme.writer, not_words)["matched_records"] == 0


@pytest.mark.rule("RANK-2")
def test_a_query_has_from_1_to_64_distinct_words(acme):
    sixty_four = " ".join(map(str, range(64)))
    assert search(acme.writer, f"{sixty_four} {sixty_four}")["exhaustive"]
    for text in ("?!", f"{sixty_four} more"):
        with refused(400, naming="query.text"):
            search(acme.writer, text)


@pytest.mark.rule("RANK-1")
def test_cosines_that_32_bits_cannot_tell_apart_are_ranked_and_cut_exactly(acme):
    tilts = [n * 1e-5 for n in range(30)]
    for tilt, receipt in zip(tilts, acme.writer.create_many([payload(str(each)) for each in tilts]), strict=True):
        attach(acme.writer, receipt, [1, tilt])

    assert texts(search(acme.writer, vector=[1, 0], limit=3)) == list(map(str, tilts[:3]))
    assert search(acme.writer, vector=[1, 0], min_score=math.cos(4.5e-5))["matched_records"] == 5
    assert search(acme.writer, vector=[1, 0], min_score=1)["matched_records"] == 1


@pytest.mark.rule("SCAN-2", "SCAN-3")
def test_a_budget_may_be_met_exactly(acme):
    acme.writer.create_many([payload("word")] * 2)
    first, second = acme.writer.records()

    assert search(acme.writer, "word", scan_bytes_limit=size(first, second))["exhaustive"]
    assert search(acme.writer, "word", scan_bytes_limit=size(first, second) - 1)["next_after"] == first["record_id"]
    with refused(400, naming="scan_bytes_limit"):
        search(acme.writer, "word", scan_bytes_limit=size(first) - 1)
    assert len(search(acme.writer, "word", after="00000000-0000-0000-0000-000000000000")["hits"]) == 2


@pytest.mark.rule("SCAN-4", "REC-1")
def test_more_sources_than_the_budget_fail_an_exact_search_but_not_recall(acme):
    sources = [receipt for _ in range(5) for receipt in acme.writer.create_many([payload("fact")] * 832)]
    for start in range(0, len(sources), 16):
        acme.writer.derive(sources[start : start + 16], "conclusion", tags=["derived"])

    assert (
        search(acme.writer, "conclusion", tag="derived", scan_limit=256)["dependency_work"]["records_examined"] == 4096
    )
    for _ in range(2):
        with refused(400, naming="4,096"):
            search(acme.writer, "conclusion")
    assert len(recall(acme.writer, "conclusion", limit=100)["hits"]) == 100


@pytest.mark.rule("RANK-5", "RANK-6")
def test_the_operators_ceilings_are_listed_and_have_their_own_codes(acme, start_server):
    usual = acme.writer.list_ranking_profiles()
    assert usual["hybrid_profiles"] == [
        search(acme.writer, "a", [1], ranking_version=version)["ranking"]
        for version in ("weighted_rrf_v1", "weighted_rrf_v2")
    ]
    record = acme.writer.create()
    attach(acme.writer, record, [1, 2, 3])
    writer = acme.writer.on(start_server("--max-embedding-dimensions=2", "--max-scan-bytes=9000000").api)

    lowered = {"max_embedding_dimensions": 2, "max_scan_bytes": 9_000_000}
    assert writer.list_ranking_profiles()["execution_limits"] == usual["execution_limits"] | lowered
    assert search(writer, "a", [1, 2], scan_bytes_limit=9_000_000)["exhaustive"]
    for dimensions in (0, 3, 40_000):
        fields = {"vector": [1] * dimensions, "space": space(dimensions)}
        for send in (lambda **f: attach(writer, record, **f), lambda **f: search(writer, **f)):
            with refused(400, "embedding_dimension_limit"):
                send(**fields)
    for limit in (0, 9_000_001, 2**40):
        with refused(400, "retrieval_scan_limit"):
            search(writer, "a", scan_bytes_limit=limit)
    with refused(400):
        search(writer, vector=[1], scan_bytes_limit=1)
    with refused(400):
        writer.search_memory_lexical(**request("a")[1] | {"mode": "hybrid"})


@pytest.mark.rule("SCAN-5")
@pytest.mark.parametrize("table", ["records", "embeddings"])
def test_damage_fails_the_whole_search(acme, sql, table):
    damaged, sound = acme.writer.create_many([payload("one"), payload("two")])
    for receipt in (damaged, sound):
        attach(acme.writer, receipt, [1, 2])
    sql.execute(f"UPDATE {table} SET checksum = checksum + 1 WHERE record_id = %s", [damaged["record_id"]])

    with refused(500, "storage_inconsistency"):
        search(acme.writer, "two", [1, 2])
    sql.execute(f"UPDATE {table} SET checksum = checksum - 1 WHERE record_id = %s", [damaged["record_id"]])
    assert texts(search(acme.writer, "two", [1, 2])) == ["two", "one"]


def everything(client):
    """What each kind of search finds. Asking twice covers an index that had nothing to catch up on."""
    asked = [lambda: search(client, "note"), lambda: search(client, vector=[1, 2]), lambda: recall(client, "note")]
    (found,) = {frozenset(texts(ask())) for ask in asked * 2}
    return found


def note(client, text):
    receipt = client.create(text)
    attach(client, receipt, [1, 2])
    return receipt


@pytest.mark.rule("SCAN-6", "REC-3")
def test_the_very_next_search_on_another_server_shows_a_write(acme, second_api):
    writer, reader = acme.writer, acme.writer.on(second_api)
    assert everything(reader) == set()
    first, second = note(writer, "note 1"), note(writer, "note 2")
    assert everything(reader) == {"note 1", "note 2"}
    attach(writer, writer.update(first, "note 3"), [2, 1])
    assert everything(reader) == {"note 3", "note 2"}
    writer.delete(second)
    assert everything(reader) == {"note 3"}


@pytest.mark.rule("SCAN-6")
def test_an_expiry_needs_no_write_to_show(acme):
    expiry = clock.now(acme) + 700
    source = acme.writer.create("note 1", valid_until_millis=expiry)
    attach(acme.writer, source, [1, 2])
    attach(acme.writer, acme.writer.derive([source], "note 2"), [1, 2])
    search(acme.writer, "note"), search(acme.writer, vector=[1, 2]), recall(acme.writer, "note")

    clock.wait_past(acme, expiry)
    assert everything(acme.writer) == set()


@pytest.mark.rule("SCAN-6")
def test_searches_among_writes_never_miss_their_own(acme):
    def write_and_search(n):
        acme.writer.create(f"word{n}")
        return texts(search(acme.writer, f"word{n}")) + texts(recall(acme.writer, f"word{n}"))

    assert at_once(lambda n=n: write_and_search(n) for n in range(24)) == [[f"word{n}"] * 2 for n in range(24)]


@pytest.mark.rule("SCAN-6")
def test_after_a_restore_a_search_shows_the_restored_history(fresh_database, start_server, tmp_path):
    server = start_server(database=fresh_database)
    company = Company(server.api.client(fresh_database.issue("bootstrap-master", "operator")["secret"]))
    # After the restore one journal is shorter than its index has seen, one as long, and one longer.
    writers = [company.writer.at(agent_id=str(count)) for count in range(3)]
    for writer in writers:
        note(writer, "note kept")
    assert fresh_database.run("backup", tmp_path / "dump").returncode == 0
    for writer in writers:
        note(writer, "note lost")
        assert everything(writer) == {"note kept", "note lost"}

    assert fresh_database.run("restore", tmp_path / "dump", "--overwrite").returncode == 0

    for count, writer in enumerate(writers):
        later = {f"note {n}" for n in range(count)}
        for text in later:
            note(writer, text)
        assert everything(writer) == {"note kept", *later}


@pytest.mark.rule("SCAN-7", "REC-1")
def test_a_server_with_too_little_memory_gives_the_same_answers(acme, start_server):
    random, cramped = Random(5), start_server("--index-memory-mib=1").api
    large, *small = writers = [acme.writer.at(agent_id=str(n)) for n in range(3)]

    def turn(n):
        text = f"{random.choice('AB')}: " + " ".join(f"w{random.randrange(60)}" for _ in range(8))
        return payload(text, episode_type="Conversation", event_time_millis=n * 1000, tags=[str(n % 3)])

    def vector():
        return [random.gauss(0, 1) for _ in range(1024)]

    for writer, counts in zip(writers, ([1000, 1000, 500], [700], [700]), strict=True):
        receipts = [receipt for count in counts for receipt in writer.create_many(map(turn, range(count)))]
        for receipt in random.sample(receipts, 30):
            attach(writer, receipt, vector())
        writer.derive(receipts[:2], "w1 w2 w1 w2")
        writer.delete(writer.derive(receipts[2:4], "w1 w2"))
        writer.update(receipts[0], "w1")

    for writer in [large, *small, *small]:
        for query in ({"text": "w1 w2", "tag": "1"}, {"vector": vector()}, {"text": "w1 w2", "vector": vector()}):
            assert search(writer.on(cramped), **query) == search(writer, **query)
    together = {"scopes": [each.scope for each in writers], "query": {"text": "B w1 w2 in 1970", "tags": ["2"]}}
    assert large.on(cramped).recall_memory(**together)["hits"] == large.recall_memory(**together)["hits"]
