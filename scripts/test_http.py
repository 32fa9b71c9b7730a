"""Tests `serve --http` and the skills extension with the official MCP client, on a loopback port of its own."""

import asyncio
import base64
import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import yaml
from mcp import Client
from mcp.types import TextContent

from harness import PROJECT, SKILLDB, Json, http_server, index

TOKEN = "a-token-for-this-test"
VERSION = "2026-07-28"


def post(port: int, method: str, params: Json, **headers: str) -> tuple[int, Any]:
    """One request as the newest protocol has it, with no client library in between."""
    meta = {"io.modelcontextprotocol/protocolVersion": VERSION, "io.modelcontextprotocol/clientCapabilities": {}}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params | {"_meta": meta}})
    usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    usual |= {"MCP-Protocol-Version": VERSION, "Mcp-Method": method}
    if method in ("tools/call", "resources/read"):
        usual["Mcp-Name"] = str(params.get("name", params.get("uri", "")))
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("POST", "/mcp", body, usual | headers)
    response = connection.getresponse()
    text = response.read().decode()
    return response.status, json.loads(text) if text.startswith("{") else text


def health(port: int) -> str:
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("GET", "/health")
    return str(json.load(connection.getresponse())["status"])


def check_guards(db: Path) -> None:
    environment = {name: value for name, value in os.environ.items() if name != "SKILLDB_TOKEN"}
    command: list[str | Path] = [SKILLDB, "serve", "--db", db, "--http", "0.0.0.0:0"]
    refused = subprocess.run(command, env=environment, capture_output=True, text=True, check=False, timeout=60)
    assert refused.returncode == 2 and "bearer token" in refused.stderr, refused.stderr

    with http_server(db, "--allow-origin", "https://tools.example:443") as (port, _):
        assert post(port, "tools/list", {})[0] == 200
        assert post(port, "tools/list", {}, Origin="https://tools.example")[0] == 200
        assert post(port, "tools/list", {}, Origin="https://other.example")[0] == 403
        assert post(port, "tools/list", {}, Host="other.example")[0] == 403
        assert post(port, "tools/list", {"cursor": "x" * (2 << 20)})[0] == 413

    token = db.with_name("token")
    token.write_text(f"\ufeff{TOKEN}\r\n", encoding="utf-8")
    with http_server(db, "--token-file", str(token)) as (port, _):
        assert health(port) == "ok"
        assert post(port, "tools/list", {})[0] == 401
        assert post(port, "tools/list", {}, Authorization=f"Bearer {TOKEN}x")[0] == 401
        assert post(port, "tools/list", {}, Authorization=f"Bearer {TOKEN}", Host="team.example")[0] == 200
    print("guards: ok")


async def check_limits_and_reload(db: Path, mode: str) -> None:
    live = Path(shutil.copy(db, db.with_name("live.db")))
    with http_server(live, "--under", "operations") as (port, _):
        async with Client(f"http://127.0.0.1:{port}/mcp", mode=mode) as client:

            async def call(tool: str, **arguments: Any) -> str:
                result = await client.call_tool(tool, arguments)
                assert isinstance(result.content[0], TextContent)
                return ("error: " if result.is_error else "") + result.content[0].text

            found = await asyncio.gather(*(call("search_skills", query="my pods keep crashing") for _ in range(8)))
            assert {json.loads(text)["results"][0]["id"] for text in found} == {"operations/k8s-crash-loops"}
            for text in [
                await call("search_skills", query="monitor postgres with prometheus", limit=50),
                await call("search_skills", query="postgres", under="databases"),
                await call("list_skills", include_user_only=True),
                await call("load_skill", id="prometheus-alerts"),
                await call("load_skill", id="postgres-backup"),
            ]:
                assert "databases/" not in text, text
            for tool in ("load_skill", "read_skill_file"):
                assert (await call(tool, id="databases/postgres-backups")).startswith("error: no skill")
            outside = {"uri": "skill://databases/postgres-backups/SKILL.md"}
            for method in ("skills/get", "resources/read"):
                assert post(port, method, outside)[1]["error"]["code"] == -32602

            live.unlink()
            assert health(port) == "degraded" and json.loads(await call("list_skills"))["total"] == 6
            index(PROJECT / "examples/skills", live, "--embed", "cards", "--exclude", "k8s-*")
            assert health(port) == "ok" and json.loads(await call("list_skills"))["total"] == 2
    print(f"limits and reload, {mode}: ok")


def check_extension(folder: Path) -> None:
    """Checks each entry as a client must: against the bytes that it reads, and its own parse of them."""
    library = folder / "library"
    files = {
        "green tea/SKILL.md": b"---\r\nname: sencha\r\ndescription: Brew.\r\nversion: 1.10\r\ndraft: True\r\n---\r\n",
        "green tea/assets/pot #1.png": b"\x89PNG\xff\x00",
        "repaired/SKILL.md": b"---\nname: repaired\ndescription: Use when: always\n---\n",
        "capital/SKILL.md": b"---\nname: Capital\ndescription: Not a valid name.\n---\n",
    } | {f"s{n}/SKILL.md": f"---\nname: s{n}\ndescription: |\n  Step {n}.\n---\n".encode() for n in range(30)}
    for name, content in files.items():
        (library / name).parent.mkdir(parents=True, exist_ok=True)
        (library / name).write_bytes(content)
    index(library, folder / "bundle.db", "--bundle", "--embed", "cards")
    with http_server(folder / "bundle.db") as (port, _):

        def ask(method: str, **params: Any) -> Any:
            return post(port, method, params)[1]["result"]

        assert "io.modelcontextprotocol/skills" in ask("server/discover")["capabilities"]["extensions"]
        first = ask("skills/list")
        entries = first["skills"] + ask("skills/list", cursor=first["nextCursor"])["skills"]
        assert len(entries) == 31
        for entry in entries:
            assert ask("skills/get", uri=entry["uri"])["skill"] == entry
            for resource in entry["resources"]:
                (read,) = ask("resources/read", uri=resource["uri"])["contents"]
                content = read["text"].encode() if "text" in read else base64.b64decode(read["blob"])
                assert content in files.values() and len(content) == resource["size"]
                assert resource["digest"] == f"sha256:{hashlib.sha256(content).hexdigest()}"
                if resource["uri"] == entry["uri"]:
                    assert yaml.safe_load(content.split(b"---")[1]) == entry["frontmatter"], entry
        children = ask("resources/directory/read", uri="skill://green%20tea/sencha")["resources"]
        assert [(child["name"], child["mimeType"]) for child in children] == [
            ("SKILL.md", "text/markdown"),
            ("assets", "inode/directory"),
        ]
        found = ask("tools/call", name="search_skills", arguments={"query": "sencha"})
        assert json.loads(found["content"][0]["text"])["results"][0]["uri"] == entries[0]["uri"]
        assert post(port, "skills/list", {"cursor": "junk"})[1]["error"]["code"] == -32602
    print("skills extension: ok")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        db = Path(name) / "skills.db"
        index(PROJECT / "examples/skills", db, "--embed", "cards")
        check_guards(db)
        for mode in ("legacy", "auto"):
            asyncio.run(check_limits_and_reload(db, mode))
        check_extension(Path(name))


if __name__ == "__main__":
    main()
