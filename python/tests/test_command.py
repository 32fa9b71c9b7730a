"""The `skilldb` command that the wheel installs, and the example that uses the package."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

import skilldb
from support import BEST, COMMAND, PROJECT, REQUEST, SKILLS, example_index, new_folder, posix_only


class Installed(unittest.TestCase):
    def test_the_command_and_the_package_have_one_version(self) -> None:
        self.assertEqual(subprocess.check_output([COMMAND, "--version"], text=True), f"skilldb {skilldb.__version__}\n")

    @posix_only
    def test_setup_writes_a_hook_that_needs_no_python(self) -> None:
        home = new_folder()
        shutil.copytree(SKILLS / BEST, home / ".claude/skills/k8s-crash-loops")
        hub = os.environ.get("HF_HOME", Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "huggingface")
        environment = {name: value for name, value in os.environ.items() if name.startswith("HF_")}
        environment |= {"HOME": str(home), "HF_HOME": str(hub), "PATH": ""}
        subprocess.run(
            [COMMAND, "setup", "claude", "--yes"], cwd=home, env=environment, check=True, capture_output=True
        )
        settings = json.loads((home / ".claude/settings.json").read_text())
        hook = shlex.split(settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"])
        self.assertTrue(os.path.samefile(hook[0], COMMAND), hook)
        event = json.dumps({"prompt": "my kubernetes pods keep crashing with CrashLoopBackOff"})
        self.assertIn(
            "k8s-crash-loops", subprocess.check_output(hook, input=event, cwd=home, env=environment, text=True)
        )

    def test_the_example_finds_and_loads_a_skill(self) -> None:
        def run(request: str) -> str:
            command = [sys.executable, str(PROJECT / "examples/agent_tool.py"), request]
            return subprocess.check_output(command, cwd=example_index().parent, text=True)

        self.assertIn("name: k8s-crash-loops", run(REQUEST))
        self.assertIn("No skill fits", run("what is the capital of Peru"))
