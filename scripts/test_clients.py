"""Tests what other programs use: the MCP server with the official clients, the schema page's Python, and pre-commit."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from mcp import Client, MCPError, StdioServerParameters
from mcp.types import TextContent

from harness import PROJECT, SKILLDB, index, run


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
        refused = await client.call_tool("load_skill", {"name": best})
        assert refused.is_error and "unknown field `name`" in str(refused.content), refused
        assert len(json.loads(await call("search_skills", query="pods", limit=2.0))["results"]) == 2
        try:
            await client.call_tool("no_such_tool", {})
            raise AssertionError("an unknown tool was called")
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


def check_typescript(folder: Path) -> None:
    if not shutil.which("npm"):
        print("The TypeScript example was not run: install Node.js 20 or later.", file=sys.stderr)
        return
    example = shutil.copytree(PROJECT / "examples/typescript", folder / "typescript")
    index(PROJECT / "examples/skills", example / "skills.db", "--embed", "cards")
    run(["npm", "--prefix", example, "install", "--no-audit", "--no-fund"])
    run(["npm", "--prefix", example, "run", "check"])
    environment = os.environ | {"PATH": f"{SKILLDB.parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["npm", "start", "--", "skills.db", "my pods keep crashing"]
    printed = subprocess.check_output(command, cwd=example, env=environment, text=True)
    assert "name: k8s-crash-loops" in printed, printed
    print("typescript: ok")


def check_pre_commit(folder: Path) -> None:
    environment = os.environ | {
        "PATH": f"{SKILLDB.parent}{os.pathsep}{os.environ['PATH']}",
        "PRE_COMMIT_HOME": str(folder / "pre-commit"),
    }
    hooks = folder / "hooks"
    hooks.mkdir()
    shutil.copy(PROJECT / ".pre-commit-hooks.yaml", hooks)
    library = shutil.copytree(PROJECT / "examples/skills", folder / "library")
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for repository in (hooks, library):
        for arguments in (["init"], ["add", "."], [*author, "commit", "-m", "Start"]):
            run(["git", "-C", repository, *arguments])

    def try_hook() -> subprocess.CompletedProcess[str]:
        command = [sys.executable, "-m", "pre_commit", "try-repo", str(hooks), "skilldb-audit-system"]
        return subprocess.run(command, cwd=library, env=environment, capture_output=True, text=True, check=False)

    sound = try_hook()
    assert sound.returncode == 0 and "Passed" in sound.stdout, sound.stdout
    run(["git", "-C", library, "rm", "-r", "databases/postgres-setup"])
    broken = try_hook()
    assert broken.returncode == 1 and "related-dangling" in broken.stdout, broken.stdout
    print("pre-commit: ok")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for mode in ("legacy", "auto"):
            asyncio.run(check_mcp(Path(folder), mode))
        check_schema_page(Path(folder))
        check_typescript(Path(folder))
        check_pre_commit(Path(folder))


if __name__ == "__main__":
    main()
