"""Asks the real clients what `setup`, `setup --undo` and the plugin did, and what `--hide-listing` saves.

    npm install --prefix CLIENTS @anthropic-ai/claude-code @openai/codex @google/gemini-cli @github/copilot opencode-ai
    check_agents.py CLIENTS [--library FOLDER... --prompts FILE]

It needs Linux. No client reaches a network or a model, and none is given an approval or told to trust a folder.
The prompts are JSON lines with `query` and `session`.
"""

import argparse
import json
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median

from harness import PROJECT, from_lines, table
from real_clients import Home, leave_network, strings

PODS = "my pods keep crashing"
INSTALLED = 200


def install(home: Home, libraries: list[Path]) -> None:
    """As the `skills` installer does: once in `.agents`, with a link for Claude Code."""
    folders = {file.parent.name: file.parent for library in libraries for file in sorted(library.rglob("SKILL.md"))}
    (home.folder / ".claude/skills").mkdir(parents=True)
    for name, folder in list(folders.items())[:INSTALLED]:
        (home.folder / ".claude/skills" / name).symlink_to(
            shutil.copytree(folder, home.folder / ".agents/skills" / name)
        )


def sightings(home: Home, agents: list[str]) -> dict[str, str]:
    """What each client says of skilldb. An empty text means that it knows nothing of it."""

    def line(*command: str) -> str:
        return next((line.strip() for line in home.run(*command).splitlines() if "skilldb" in line), "")

    def offer(agent: str) -> str:
        return "its offer reaches the model" * ("skilldb: these skills" in home.first_request(agent, PODS))

    def codex_hooks() -> str:
        hooks = home.ask_codex("hooks/list", {"cwds": [str(home.project)]})["data"][0]["hooks"]
        return ", ".join(f"{hook['eventName']} ({hook['trustStatus']})" for hook in hooks if "skilldb" in str(hook))

    def codex_server() -> str:
        servers = home.ask_codex("mcpServerStatus/list", {})["data"]
        return "".join(f"connects, {len(server['tools'])} tools" for server in servers if "skilldb" in server["name"])

    checks: dict[str, Callable[[], str]] = {
        "claude hook": lambda: offer("claude"),
        "claude server": lambda: line("claude", "mcp", "list"),
        "codex hook": codex_hooks,
        "codex server": codex_server,
        "gemini server": lambda: line("gemini", "mcp", "list"),
        "copilot hook": lambda: offer("copilot"),
        "copilot server": lambda: line("copilot", "mcp", "list"),
        "opencode server": lambda: line("opencode", "mcp", "list"),
    }
    return {name: check() for name, check in checks.items() if name.split()[0] in agents}


def check_setup(home: Home) -> None:
    agents = ["claude", "codex", "gemini", "copilot", "opencode"]
    install(home, [PROJECT / "examples/skills"])
    home.json("skilldb", "setup", "--yes", "--json")
    after = sightings(home, agents)
    home.json("skilldb", "setup", "--undo", "--yes", "--json")
    undone = sightings(home, agents)
    table(["", "After `setup`", "After `--undo`"], [[name, after[name], undone[name]] for name in after])
    assert all(after.values()) and not any(undone.values())


def check_plugin(home: Home) -> None:
    install(home, [PROJECT / "examples/skills"])
    home.json("skilldb", "index", "--installed", "--json")
    market = home.folder / "market"
    for name in (".claude-plugin", "plugin"):
        shutil.copytree(PROJECT / name, market / name)
    assert "Validation passed" in home.run("claude", "plugin", "validate", market)
    verbs = {"claude": "install", "codex": "add", "copilot": "install"}
    for agent, verb in verbs.items():
        home.run(agent, "plugin", "marketplace", "add", market)
        home.run(agent, "plugin", verb, "skilldb@skilldb")
    seen = sightings(home, list(verbs))
    table(["", "With the plugin"], seen.items())
    assert all(seen.values())


def measure_listing(home: Home, libraries: list[Path], prompts: Path) -> None:
    """Each figure is the length of all the text in a first request, less that of one with no skill installed."""

    def lengths() -> dict[str, int]:
        codex = "\n".join(strings(home.json("codex", "debug", "prompt-input", "hi")))
        return {"claude": len(home.first_request("claude", "hi")), "codex": len(codex)}

    bare = lengths()
    install(home, libraries)
    listed = lengths()
    home.json("skilldb", "index", "--installed", "--embed", "cards", "--json")
    plans = home.json("skilldb", "setup", *bare, "--yes", "--hide-listing", "--json")["agents"]
    hidden = lengths()
    sessions = defaultdict(list)
    for line in from_lines(prompts.read_text()):
        sessions[line["session"]].append(line["query"])
    conversations = sorted(sessions.values(), key=len)[-10:]
    rows = []
    for plan in plans:
        agent, offered = plan["agent"], []
        for number, conversation in enumerate(conversations):
            events = [json.dumps({"prompt": prompt, "session_id": f"{agent}{number}"}) for prompt in conversation]
            answers = [home.run("skilldb", "hook", "--agent", agent, stdin=event) for event in events]
            told = [json.loads(answer)["hookSpecificOutput"]["additionalContext"] for answer in answers if answer]
            offered.append(sum(map(len, told)))
        estimate = plan["listing"]["characters"] - plan["listing"]["characters_when_hidden"]
        offers = f"{mean(offered):.0f}, at most {max(offered)}"
        rows.append([agent, listed[agent] - bare[agent], hidden[agent] - bare[agent], offers, estimate])
    print(f"The ten longest conversations have a median of {median(map(len, conversations))} prompts.")
    table(["", "Without skilldb", "With `--hide-listing`", "Offers in a conversation", "Saving as estimated"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clients", type=Path)
    parser.add_argument(
        "--library", type=Path, nargs="+", help="measure the listing of these skills, and check nothing"
    )
    parser.add_argument("--prompts", type=Path)
    args = parser.parse_args()
    if bool(args.library) != bool(args.prompts):
        parser.error("--library and --prompts go together")
    leave_network()
    programs = args.clients.absolute() / "node_modules/.bin"
    with tempfile.TemporaryDirectory() as folder:
        if args.library:
            measure_listing(Home(Path(folder), programs), args.library, args.prompts)
        else:
            check_setup(Home(Path(folder) / "setup", programs))
            check_plugin(Home(Path(folder) / "plugin", programs))


if __name__ == "__main__":
    main()
