"""LangGraph's asynchronous PostgreSQL store behind the thinnest HTTP wrapper: no authentication, no validation."""

import os
from contextlib import asynccontextmanager
from uuid import uuid4

import orjson
from fastapi import FastAPI, Request, Response
from langgraph.store.base import PutOp
from langgraph.store.postgres.aio import AsyncPostgresStore

from benchmarks import corpus


async def embed(texts):
    return [corpus.embed(text) for text in texts]


@asynccontextmanager
async def lifespan(app):
    index = {"dims": corpus.DIMENSIONS, "fields": ["text"], "embed": embed}
    pool = {"min_size": 4, "max_size": 10}
    async with AsyncPostgresStore.from_conn_string(os.environ["DATABASE_URL"], pool_config=pool, index=index) as store:
        await store.setup()
        app.state.store = store
        yield


app = FastAPI(lifespan=lifespan)


def reply(value):
    return Response(orjson.dumps(value), media_type="application/json")


@app.post("/add")
async def add(request: Request):
    body, key = orjson.loads(await request.body()), str(uuid4())
    await app.state.store.aput((body["space"],), key, {"text": body["text"]}, index=None if body["embed"] else False)
    return reply({"id": key})


@app.get("/get/{space}/{key}")
async def get(request: Request):
    item = await app.state.store.aget((request.path_params["space"],), request.path_params["key"])
    return reply(item.dict())


@app.post("/page")
async def page(request: Request):
    body = orjson.loads(await request.body())
    items = await app.state.store.asearch((body["space"],), limit=25, offset=body["offset"])
    return reply([item.dict() for item in items])


@app.post("/search")
async def search(request: Request):
    body = orjson.loads(await request.body())
    items = await app.state.store.asearch((body["space"],), query=body["text"], limit=10)
    return reply([item.dict() for item in items])


@app.post("/bulk")
async def bulk(request: Request):
    body = orjson.loads(await request.body())
    puts = [PutOp((body["space"],), str(uuid4()), {"text": text}, index=False) for text in body["texts"]]
    await app.state.store.abatch(puts)
    return reply([put.key for put in puts])


@app.get("/health")
async def health():
    return reply({})
