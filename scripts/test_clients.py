"""Tests what other programs use: the MCP server with the official SDK's client, and the Python in docs/schema.md."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from mcp import Client, MCPError, StdioServerParameters
from mcp.types import TextContent

from harness import PROJECT, SKILLDB, index


async def check_mcp(folder: Path, mode: str) -> None:
    db = folder / f"{mode}.db"
    index(PROJECT / "examples/skills", db)
    async with Client(
        StdioServerParameters(command=str(SKILLDB), args=["serve", "--db", str(db)]), mode=mode
    ) as client:

        async def call(tool: str, **arguments: Any) -> str:
            result = await client.call_tool(tool, arguments)
            assert not result.is_error and isinstance(result.content[0], TextContent), result
            return result.content[0].text

        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["search_skills", "load_skill", "read_skill_file", "list_skills"]
        assert all(field["description"] for tool in tools for field in tool.input_schema["properties"].values())

        answer = json.loads(await call("search_skills", query="my pods keep crashing", domain="operations"))
        best, passage = answer["results"][0]["id"], answer["results"][0]["passages"][0]
        assert answer["fits"] and best == "operations/k8s-crash-loops"
        assert (PROJECT / "examples/skills" / best / "SKILL.md").read_text() in await call("load_skill", id=best)
        assert passage["text"] in await call("read_skill_file", id=best, section=passage["heading"])
        try:
            await client.call_tool("search_skills", {"text": "pods"})
            raise AssertionError("a bad call was accepted")
        except MCPError as error:
            assert error.code == -32602

        assert json.loads(await call("list_skills", limit=1))["total"] == 18
        index(PROJECT / "examples/skills/databases", db, "--allow-shrink")
        assert json.loads(await call("list_skills"))["total"] == 6
        print(f"mcp, protocol {client.protocol_version}: ok")


def check_schema_page(folder: Path) -> None:
    index(PROJECT / "examples/skills", folder / "skills.db")
    program = (PROJECT / "docs/schema.md").read_text().split("```python\n")[1].split("```")[0]
    environment = os.environ | {"PATH": f"{SKILLDB.parent}{os.pathsep}{os.environ['PATH']}"}
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=folder, env=environment, text=True)
    assert "engineering/git-rebase Rebasing > Resolve conflicts" in printed.splitlines()[0], printed
    print("schema page: ok")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for mode in ("legacy", "auto"):
            asyncio.run(check_mcp(Path(folder), mode))
        check_schema_page(Path(folder))


if __name__ == "__main__":
    main()
