"""The mem0 library on pgvector behind the thinnest HTTP wrapper, with no language model."""

import os

import orjson
from fastapi import FastAPI, Response
from mem0 import Memory

from benchmarks import corpus


class Embedder:
    def embed(self, text, *args, **kwargs):
        return corpus.embed(text)

    def embed_batch(self, texts, *args, **kwargs):
        return [corpus.embed(text) for text in texts]


vector_store = {"connection_string": os.environ["DATABASE_URL"], "embedding_model_dims": corpus.DIMENSIONS}
memory = Memory.from_config(
    {
        "vector_store": {"provider": "pgvector", "config": vector_store},
        "history_db_path": f"{os.environ['MEM0_DIR']}/history.db",
    }
)
memory.embedding_model = Embedder()
memory.get_all(filters={"user_id": "nobody"})  # It makes its table at first use, where concurrent requests collide.
app = FastAPI()


def reply(value):
    return Response(orjson.dumps(value), media_type="application/json")


@app.post("/add")
def add(body: dict):
    return reply(memory.add(body["text"], user_id=body["space"], infer=False)["results"][0])


@app.get("/get/{space}/{key}")
def get(key: str):
    return reply(memory.get(key))


@app.post("/page")
def page(body: dict):
    return reply(memory.get_all(filters={"user_id": body["space"]}, top_k=25)["results"])


@app.post("/search")
def search(body: dict):
    return reply(memory.search(body["text"], filters={"user_id": body["space"]}, top_k=10)["results"])


@app.get("/health")
def health():
    return reply({})
