"""The end of a record's text says that it is plain, whatever users put in it."""

import orjson
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.records import Record

LOOKALIKES = ['x,"valid_until_millis', ',"valid_until_millis":null}}', "valid_until_millis", "derivation", "review"]
TEXT = st.sampled_from(LOOKALIKES)
USERS_JSON = st.recursive(st.none() | TEXT, lambda inner: st.dictionaries(TEXT, inner), max_leaves=4)
PAYLOADS = (
    st.fixed_dictionaries({"valid_until_millis": st.none() | st.integers(0, 9), "metadata": USERS_JSON, "tags": TEXT})
    .flatmap(lambda payload: st.permutations(list(payload.items())))
    .map(dict)
)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(PAYLOADS, st.booleans(), st.lists(st.none() | TEXT | PAYLOADS, max_size=3))
def test_a_record_is_plain_just_when_it_has_content_and_no_sources_review_or_expiry(payload, is_derived, changes):
    record = Record.new("id", payload, {"sources": [], "method": LOOKALIKES[1]} if is_derived else None, {}, 0)
    for change in changes:
        is_review = isinstance(change, str)
        record = record.reviewed({"evidence_ref": change}, 0) if is_review else record.rewritten(change, {}, 0)

    fields = orjson.loads(record.body)
    lasts = fields["payload"] is not None and fields["payload"]["valid_until_millis"] is None
    assert record.is_plain == (lasts and not {"derivation", "review"} & fields.keys())
