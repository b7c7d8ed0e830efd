"""The company's consumers, for an administrator who has none of their keys."""

from domain import consumers
from domain.consumers import Discovery
from domain.values import Json, now_millis
from handlers.call import Call
from persistence import feeds


async def query_consumers(call: Call) -> Json:
    await call.take_slot()
    discovery = Discovery(call.company_id, call.input["query"])
    kind, after, limit = discovery.feed.name, discovery.after, discovery.most_needed
    rows = await call.storage.run(feeds.directory, call.company_id, kind, after, limit)
    return call.company_reply(page=discovery.page(rows, now_millis()))


async def read_consumer(call: Call) -> Json:
    consumer = consumers.named_by(call.company_id, call.input["consumer"])
    observation = await call.retrieve(
        lambda conn, judge: consumers.observe(judge.store, consumer, call.input["witness"])
    )
    return call.company_reply(
        consumer=consumers.reference_to(consumer), details={"kind": consumer.feed.name, "observation": observation}
    )
