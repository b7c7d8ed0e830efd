"""Recall's filters and its ranking by words."""

import pytest

from conformance.client import payload, refused
from conformance.searching import recall, texts

FILLER = ["The printer is out of toner.", "Lunch is at noon.", "今天天气很好", "Склад закрыт", "Order INV-2024-0007"]
MAY_7_2023 = 1_683_460_800_000


def turns(*said, start=MAY_7_2023):
    return [payload(each, episode_type="Conversation", event_time_millis=start + n) for n, each in enumerate(said)]


def ranking(reply):
    return [(text, hit["score"]) for text, hit in zip(texts(reply), reply["hits"], strict=True)]


@pytest.mark.rule("REC-6")
@pytest.mark.parametrize(
    ("query", "memory"),
    [
        ("东京", "我们明天在东京开会"),
        ("会議", "明日は大阪で会議があります"),
        ("서울", "내일 서울에서 만나요"),
        ("ประชุม", "พรุ่งนี้มีการประชุมที่กรุงเทพ"),
        ("iphone", "我买了iPhone手机"),
        ("ÉCOLE", "Une e\u0301cole"),
        ("cafe", "Café Müller"),
        ("STRASSE", "Die Straße"),
        ("ｆｉｌｅ", "The \ufb01le"),  # noqa: RUF001
        ("cooperate", "co\u00adoperate"),
        ("Who is running?", "She runs daily."),
        ("What did they buy?", "We bought a kiln."),
        ("книги", "Новая книга"),
        ("the who", "A record by The Who"),
        ("inv-2024-0042", "See INV-2024-0042."),
        ("INV20240042", "See INV-2024-0042."),
        ("🎉", "Done 🎉"),
        ("a\0b", "b\0a"),
    ],
)
def test_words_match_across_spellings_and_scripts(acme, query, memory):
    acme.writer.create_many(map(payload, [memory, *FILLER, "INV-0042-2024 INV-0042-2024"]))

    assert texts(recall(acme.writer, query))[0] == memory


@pytest.mark.rule("REC-2")
def test_filters_come_before_the_cut(acme):
    writer = acme.writer
    writer.create_many([payload("note note", metadata={"n": True, "m": None, "o": [1]})] * 30)
    writer.create("note tagged", tags=["a", "b"], event_time_millis=5)
    writer.create("note custom", tags=["a"], episode_type={"Custom": "Decision"}, metadata={"n": 1, "s": "1"})
    writer.create("note decided", episode_type="Decision", metadata={"n": "1", "big": 2**63})
    writer.review(writer.create("note approved", event_time_millis=6), "approved")

    for filters, expected in [
        ({"tags": ["a"]}, "tagged custom"),
        ({"tags": ["a", "b"]}, "tagged"),
        ({"tags": ["A"]}, ""),
        ({"episode_types": ["Decision"]}, "decided"),
        ({"episode_types": ["Decision", {"Custom": "Decision"}]}, "decided custom"),
        ({"metadata": {"n": 1.0}}, "custom"),
        ({"metadata": {"n": "1"}}, "decided"),
        ({"metadata": {"n": 1, "s": 1}}, ""),
        ({"metadata": {"big": 2**63 + 1}}, ""),
        ({"metadata": {"n": False}}, ""),
        ({"event_time_from_millis": 5, "event_time_until_millis": 6}, "tagged"),
        ({"event_time_from_millis": -(2**63), "event_time_until_millis": 7}, "tagged approved"),
        ({"approved_only": True}, "approved"),
    ]:
        assert set(texts(recall(writer, "note", limit=2, **filters))) == {f"note {w}" for w in expected.split()}, (
            filters
        )
    assert len(recall(writer, "note", limit=100)["hits"]) == 34
    for text in (" \n\u3000", ""):
        with refused(400, naming="query.text"):
            recall(writer, text)


@pytest.mark.rule("REC-4")
def test_an_answer_is_found_by_its_question_only_while_that_may_be_served(acme):
    def withheld_by(name, withhold):
        writer = acme.writer.at(agent_id=name)
        question, answer = turns("Ann: Which glaze did you pick?", "Bo: The blue one.")
        source = writer.create("Unrelated.")
        asked = writer.derive([source], **question)
        writer.create_many([answer, *turns("Bo: Good morning.", start=MAY_7_2023 + 3_600_000)])
        assert texts(recall(writer, "glaze")) == ["Ann: Which glaze did you pick?", "Bo: The blue one."]
        withhold(writer, source, asked)
        return texts(recall(writer, "glaze"))

    assert withheld_by("deleted", lambda writer, source, asked: writer.delete(asked)) == []
    assert withheld_by("rejected", lambda writer, source, asked: writer.review(asked, "rejected")) == []
    assert withheld_by("invalidated", lambda writer, source, asked: writer.update(source)) == []


@pytest.mark.rule("REC-4", "REC-5")
def test_scores_owe_nothing_to_withheld_records_or_other_scopes(acme, globex):
    talk = turns("Ann: The kiln is hot.", "Bo: Then load the shelf.", "Ann: Which shelf?")
    globex.writer.create_many(talk)
    acme.writer.create_many(talk)
    acme.writer.create_many([each | {"valid_until_millis": 1} for each in turns("Bo: kiln kiln", "Ann: a b c d e f")])
    acme.writer.delete(acme.writer.create("shelf"))
    for other in (acme.writer.at(mission_id="m"), acme.writer.at(visibility="private")):
        other.create_many(turns("Ann: kiln"))

    assert ranking(recall(acme.writer, "Ann's kiln shelf")) == ranking(recall(globex.writer, "Ann's kiln shelf"))


@pytest.mark.rule("REC-1")
def test_several_scopes_are_ranked_together_and_each_must_be_granted(acme):
    first, second, empty = clients = [acme.writer.at(agent_id=name) for name in ("first", "second", "empty")]
    first.create_many(turns("kiln", start=1))
    second.create_many([*turns("Hello.", start=2), payload("kiln glaze")])
    scopes, query = [client.scope for client in clients], {"text": "kiln glaze"}

    with refused(403):
        acme.issue(grants=scopes[:2]).recall_memory(scopes=scopes, query=query)
    with refused(400):
        first.recall_memory(scopes=[empty.scope, {k: v for k, v in empty.scope.items() if v}], query=query)
    assert len(acme.admin.list_agents()["agents"]) == 2

    reply = first.recall_memory(scopes=scopes, query=query)
    assert [(hit["scope"], text) for hit, text in zip(reply["hits"], texts(reply), strict=True)] == [
        (second.scope, "kiln glaze"),
        (first.scope, "kiln"),
    ]
    assert len(acme.admin.list_agents()["agents"]) == 3


@pytest.mark.rule("REC-6")
def test_a_date_or_a_speaker_in_the_query_picks_among_like_memories(acme):
    acme.writer.create("Fired the kiln first.", event_time_millis=MAY_7_2023)
    acme.writer.create("Fired the kiln later.", event_time_millis=MAY_7_2023 + 40 * 86_400_000)
    acme.writer.create("Far away.", event_time_millis=8_210_266_876_799_999)
    acme.writer.create_many(turns("Ann: Bo likes clay", start=0) + turns("Bo: Ann likes clay", start=10**9))

    for query in ("kiln in May", "kiln on 2023-05-07"):
        assert texts(recall(acme.writer, query))[0] == "Fired the kiln first."
    assert texts(recall(acme.writer, "kiln"))[0] == "Fired the kiln later."
    assert texts(recall(acme.writer, "Ann clay"))[0] == "Ann: Bo likes clay"
    assert texts(recall(acme.writer, "7")) == []
