"""`memhold-mcp`, driven over stdio by the official SDK's client."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.client.conftest import texts

COMMAND = str(Path(sys.executable).with_name("memhold-mcp"))


class Tools:
    def __init__(self, client):
        self.client = client

    async def answer(self, name, **arguments):
        result = await self.client.call_tool(name, arguments)
        assert not result.is_error, result.content
        return json.loads(result.content[0].text)

    async def error(self, name, **arguments):
        result = await self.client.call_tool(name, arguments)
        assert result.is_error
        return result.content[0].text


@pytest.fixture
def drive(environment):
    def drive(script, **variables):
        async def run():
            env = environment | {"MEMHOLD_AGENT": "chat", **variables}
            async with Client(
                StdioServerParameters(command=COMMAND, args=["--project", "examples"], env=env)
            ) as client:
                await script(Tools(client))

        asyncio.run(run())

    return drive


def test_every_tool_works_and_still_does_after_memhold_restarts(drive, cluster):
    async def use_every_tool(tools):
        saved = await tools.answer("remember", text="Ana prefers email.", tags=["people"])
        [found] = (await tools.answer("recall", query="How does Ana like to be reached?"))["memories"]
        assert found == saved | {"text": "Ana prefers email.", "tags": ["people"], "saved_at": found["saved_at"]}

        updated = await tools.answer("update", **saved, text="Ana prefers calls.")
        [listed] = (await tools.answer("list"))["memories"]
        assert (listed["revision"], listed["text"], listed["tags"]) == (2, "Ana prefers calls.", ["people"])

        assert await tools.answer("forget", **updated) == {"forgotten": saved["id"]}
        assert await tools.answer("list") == {"memories": [], "next_cursor": None}

    async def script(tools):
        await use_every_tool(tools)
        server.kill()
        await asyncio.gather(use_every_tool(tools), asyncio.to_thread(server.restart))

    with cluster.database.serve() as server:
        drive(script, MEMHOLD_URL=server.url)


def test_a_models_slips_are_understood_or_explained_and_never_change_the_scope(drive, memory, memhold):
    async def script(tools):
        listed = (await tools.client.list_tools()).tools
        assert [tool.name for tool in listed] == ["remember", "recall", "list", "update", "forget"]
        assert [tool.name for tool in listed if tool.annotations.read_only_hint] == ["recall", "list"]
        arguments = {name: schema for tool in listed for name, schema in tool.input_schema["properties"].items()}
        assert set(arguments) == {"text", "tags", "query", "limit", "contains", "cursor", "id", "revision"}
        assert all(schema["description"] for schema in arguments.values())

        saved = await tools.answer("remember", text='["not", "tags"]', tags='["x"]')
        assert "no argument `project_id`" in await tools.error("remember", text="text", project_id="other")
        assert "It takes: query, tags, limit." in await tools.error("recall", query="tags", tag="y")
        [found] = (await tools.answer("recall", query="tags", tags='["x"]'))["memories"]
        assert found["text"] == '["not", "tags"]'
        assert '["billing", "urgent"]' in await tools.error("remember", text="text", tags="x, y")
        assert "`text`" in await tools.error("update", **saved)
        await tools.answer("update", **await tools.answer("update", **saved, text="null"), text='{"not": "JSON"}')
        assert "Find it again" in await tools.error("forget", id=saved["id"], revision=7)
        assert "revision" in await tools.error("forget", id=saved["id"], revision=2**70)
        assert "UUID" in await tools.error("update", id="../../identity", revision=1, text="text")

    drive(script)

    [record] = memory.records()
    assert (texts([record]), record["payload"]["tags"]) == (['{"not": "JSON"}'], ["x"])
    assert list(memhold.scope("other", "chat").records()) == []


def test_list_reads_past_empty_pages_and_continues_from_its_cursor(drive, memhold):
    memory = memhold.scope("examples", "chat", mission="spring", visibility="shared")
    memory.remember_many({"text": text, "tags": ["rare", "odd"]} for text in "abc")
    memory.remember("only rare", tags=["rare"])
    memory.remember_many(["common"] * 1100)

    async def script(tools):
        first = await tools.answer("list", tags=["rare", "odd"], limit=2)
        rest = await tools.answer("list", tags='["rare", "odd"]', cursor=first["next_cursor"])
        assert (len(first["memories"]), rest["next_cursor"]) == (2, None)
        assert sorted(shown["text"] for shown in first["memories"] + rest["memories"]) == ["a", "b", "c"]

    drive(script, MEMHOLD_MISSION="spring", MEMHOLD_VISIBILITY="shared")


@pytest.mark.parametrize(
    ("variables", "complaint"),
    [
        ({"MEMHOLD_AGENT": ""}, "--agent"),
        ({"MEMHOLD_TOKEN": ""}, "Set MEMHOLD_TOKEN"),
        ({"MEMHOLD_VISIBILITY": "x"}, "shared"),
    ],
)
def test_a_bad_configuration_stops_it_at_once(environment, variables, complaint):
    env = environment | {"MEMHOLD_PROJECT": "examples", "MEMHOLD_AGENT": "chat"} | variables
    finished = subprocess.run([COMMAND], env=env, input="", capture_output=True, text=True)

    assert (finished.returncode, finished.stdout) == (2, "")
    assert complaint in finished.stderr.splitlines()[-1]
