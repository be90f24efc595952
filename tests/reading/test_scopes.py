"""What is private, or outside a server's project, is in no answer."""

import asyncio
import os
import re
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.vault.builders import add, edit
from wikiwright.vault.record.edits import Describe, SetField

# The private page's title, alias and text, and a private conversation's fact.
SECRETS = re.compile("lumbago|back.?pain|cortisone|overdraft", re.IGNORECASE)


@pytest.fixture
def private(wiki, chats, run):
    ache = chats("My lumbago needs cortisone.", "Rest it.", name="ache")
    debt = chats("I bought the saddle on my overdraft.", name="debt")
    chats("Which saddle helps with back pain?", name="aside")
    wiki.land(
        edit(
            "Lumbago",
            add("l", "The user takes cortisone since a fall from the Surly Troll.", chat=ache),
            Describe(aliases=("Back pain",)),
        ),
        edit(
            "Tern",
            add("t", "Tern is written in Go.", "Stack"),
            Describe(type="project", kind="project"),
        ),
    )
    wiki.land(
        edit(
            "Surly Troll",
            add("s", "The saddle was changed because of Lumbago.", "Parts", chat="bike"),
            add("o", "The saddle was paid for by an overdraft.", "Parts", chat=debt),
            SetField(field="paid_by", value="overdraft", claim="o"),
        )
    )
    wiki.replace("Lumbago", "---\ntype", "---\nprivate: true\ntype")
    run("mark", debt, "--private")
    return ache, debt


def serve(wiki, flags, use):
    arguments = ["-m", "wikiwright", "mcp", "--vault", str(wiki.root), *flags]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def session():
        async with Client(server) as client:

            async def call(tool, **arguments):
                return (await client.call_tool(tool, arguments)).content[0].text

            return await use(client, call)

    return asyncio.run(session())


async def ask_everything(call, conversations):
    answers = [await call(tool) for tool in ("brief", "recent")]
    answers += [await call("changes", since="2020-01-01"), await call("query", conditions=[])]
    for title in ("Troll", "Lumbag", "Back pian", "Tern"):
        answers += [await call(tool, title=title) for tool in ("read", "links", "why")]
        answers += [
            await call("read", title=title, section="Parts"),
            await call("brief", project=title),
        ]
    for words in ("saddle", "fall from the Surly Troll", "needs rest", "bought"):
        answers.append(await call("search", words=words, transcripts=True))
        answers.append(await call("context", question=f"{words} zebra", transcripts=True))
    answers += [await call("read", title=f"conv:{id}") for id in conversations]
    return "\n".join(answers)


def test_no_tool_reveals_what_is_private(wiki, private):
    async def use(client, call):
        missing = await call("read", title="Lumbago")
        assert missing.replace("Lumbago", "Zugzwang") == await call("read", title="Zugzwang")
        return await ask_everything(call, private)

    said = serve(wiki, [], use)

    assert "commuting bicycle" in said
    assert not SECRETS.search(said)


def test_the_owner_can_ask_for_it(wiki, private, run):
    assert not SECRETS.search(run("context", "saddle") + run("links", "Troll"))
    assert "overdraft" in run("context", "saddle", "--private")
    assert "Lumbago" in run("links", "Troll", "--private")

    run("mark", private[1], "--public")

    assert "overdraft" in run("context", "saddle")


def test_a_source_page_can_say_that_its_conversation_is_private(wiki, run):
    assert "oil bath" in run("context", "Alfine")
    path = wiki.root / "sources" / "oil.md"

    path.write_text(path.read_text().replace("---\n", "---\nprivate: true\n", 1))

    assert "oil bath" not in run("context", "Alfine")


def test_a_server_for_one_project_sees_nothing_else(wiki, private):
    async def use(client, call):
        return await ask_everything(call, [*private, "bike"])

    said = serve(wiki, ["--project", "tern"], use)

    assert "written in Go" in said
    assert not SECRETS.search(said)
    assert not re.search("bicycle|Oolong|Ines|Which saddle|ride my", said)


def test_an_export_leaves_out_what_is_private(wiki, private, run, tmp_path):
    def exported(name, *flags):
        run("export", "okf", str(tmp_path / name), *flags)
        files = (path for path in (tmp_path / name).rglob("*") if path.is_file())
        return "\n".join(f"{path.name}\n{path.read_text()}" for path in files)

    before, public = wiki.everything(), exported("public")

    assert "commuting bicycle" in public
    assert not SECRETS.search(public)
    assert "cortisone" in exported("whole", "--private")
    assert wiki.everything() == before


def test_an_assistant_writes_only_if_allowed_and_its_correction_shows_at_once(wiki, private, run):
    async def tools(client, call):
        return {tool.name for tool in (await client.list_tools()).tools}

    async def use(client, call):
        await call("correct", title="Tern", old="in Go", new="Tern is written in Zig.")
        await call("remember", text="Run the linter first.", kind="rule")
        refused = await call("remember", text="It aches.", title="Lumbago")
        resource = await client.read_resource("wikiwright://brief/Tern")
        prompt = await client.get_prompt("brief", {})
        assert resource.contents[0].text == prompt.messages[0].content.text == await call("brief")
        return await call("context", question="What is Tern written in?"), refused

    assert not {"remember", "correct"} & serve(wiki, [], tools)
    pack, refused = serve(wiki, ["--allow-writes", "--project", "Tern"], use)

    assert re.search("in Zig.*No longer true.*in Go", pack, re.DOTALL)
    assert "No article is called" in refused
    assert [entry["article"] for entry in run("entries", "--assistant", "--json")] == ["Tern"] * 2
