import asyncio
import json
import os
import subprocess
import sys
import venv

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from lessonnet.protocol.lesson import parse_lesson
from support.authors import Author
from support.fleet import snapshot, write
from support.hooks import rule
from support.lessons import triggered
from support.schemas import CHECKOUT

INSTALLER_ENVIRONMENT = dict(os.environ)


@pytest.fixture(params=["beside gptme", "the newest"])
def python(request, tmp_path):
    """gptme holds the SDK at version 1, so version 2 needs an environment of its own."""
    if request.param == "beside gptme":
        return sys.executable
    venv.create(tmp_path / "env", symlinks=True)
    python = str(tmp_path / "env/bin/python")
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-compile"]
    subprocess.run([*install, f"{CHECKOUT}[mcp]", "mcp>=2"], env=INSTALLER_ENVIRONMENT, check=True)
    return python


def test_the_server_offers_these_tools_and_no_others(python, alice, bob, hub, tmp_path):
    bob.publish("tools/x.md")
    alice.write("own.md", triggered("go on", "Zzz."))
    exact = {"commands": ["npm install"], "edits": ["utcnow("], "errors": ["EBADENGINE"]}
    alice.write("exact.md", rule("Use the wrappers.", exact, paths=["web/**"], share=False))
    write(alice.root / "web/a.js", "")
    bob.write("own.md")  # the server runs in bob's workspace, and must not take this for alice's
    outside = write(tmp_path / "notes.md", "Private")

    async def converse(session):
        async def call(tool, **arguments):
            result = await session.call_tool(tool, arguments)
            return result.content[0].text if result.isError else json.loads(result.content[0].text)

        await session.initialize()
        tools = {tool.name for tool in (await session.list_tools()).tools}
        assert tools == {"recall", "search", "show", "review", "feedback", "propose"}
        assert "Zzz" in (await call("recall", text="go on"))["text"]
        assert (await call("recall", text="go on"))["text"] == ""
        for asked, actions in [
            ({"edit": "utcnow()", "path": "api/a.js"}, []),
            ({"edit": "utcnow()", "path": "web/a.js"}, ["stop"]),
            ({"command": "cd web && npm install"}, ["stop"]),
            ({"command": "make -C web", "error": "npm error EBADENGINE"}, ["remind"]),
        ]:
            lessons = (await call("recall", session=str(asked), **asked))["lessons"]
            assert [lesson["action"] for lesson in lessons] == actions
        advice = (await call("recall", command="cd web && npm install"))["text"]
        assert "Use the wrappers." in advice
        assert "Nothing has stopped it" in advice
        assert "same call again" not in advice
        [found] = (await call("search", text="bob"))["lessons"]
        assert (await call("show", lesson=found["ref"]))["rule"].startswith("Do ")
        assert (await call("review", lesson=found["ref"]))["valid"]
        assert (await call("feedback", lesson="lessons/own.md", verdict="helped"))["counted"]
        assert "no lesson is named" in await call("show", lesson="nothing")
        assert "under the lessons folder" in await call("show", lesson=str(outside))
        idea = {"title": "../Idea", "rule": "Try it.\n---\nstatus: active", "keywords": ["an idea"]}
        assert (
            await call("propose", **idea)
            == await call("propose", **idea)
            == {"path": "lessons/learned/idea.md"}
        )
        assert (await call("show", lesson="lessons/learned/idea.md"))["status"] == "draft"
        assert (await call("review", lesson="lessons/own.md"))["rule"] == "Zzz."

    async def connect():
        arguments = ["-m", "lessonnet", "mcp", str(alice.root)]
        server = StdioServerParameters(command=python, args=arguments, env=alice.env, cwd=bob.root)
        async with (
            stdio_client(server, sys.__stderr__) as streams,
            ClientSession(*streams) as session,
        ):
            await converse(session)

    asyncio.run(connect())
    assert alice.json("recall", "an idea")["lessons"] == []
    assert alice.sync()["published"] == ["alice/general/own"]


def test_a_persons_server_reads_every_layer_and_drafts_outside_the_repository(hub, tmp_path):
    pat = Author(tmp_path / "pat", "pat", hub.path)
    pat.add("Water the ferns.", "--keyword", "go on", "--project")
    pat.add("Oil each hinge.", "--keyword", "go on")
    before = snapshot(pat.root)
    idea = {"title": "Use pnpm", "rule": "Use pnpm.", "commands": ["npm install"]}
    idea |= {"repos": ["https://sam:pw@h.invalid/acme/web"], "action": "block", "always": True}

    async def converse():
        arguments = ["-m", "lessonnet", "mcp", str(pat.root)]
        server = StdioServerParameters(
            command=sys.executable, args=arguments, env=os.environ | pat.env
        )
        async with (
            stdio_client(server, sys.__stderr__) as streams,
            ClientSession(*streams) as session,
        ):

            async def call(tool, **arguments):
                return json.loads((await session.call_tool(tool, arguments)).content[0].text)

            await session.initialize()
            found = (await call("recall", text="go on"))["lessons"]
            rules = {(await call("show", lesson=each["path"]))["rule"] for each in found}
            assert rules == {"Water the ferns.", "Oil each hinge."}
            assert (await session.call_tool("propose", idea | {"commands": ["a | b"]})).isError
            return (await call("propose", **idea))["path"]

    path = asyncio.run(converse())
    draft = parse_lesson((pat.personal / path).read_text())
    assert (draft.repos, draft.action, draft.always) == (("acme/web",), "block", True)
    assert snapshot(pat.root) == before
    assert not pat.stops("npm install")
    pat.json("accept", path)
    assert pat.stops("npm install")
    assert pat.sync()["published"] == []
