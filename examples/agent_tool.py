"""Gives an agent two tools: one finds a skill, and the other loads it.

    skilldb index examples/skills && python examples/agent_tool.py "my pods keep crashing"

Most agent frameworks make a tool of a typed function with a docstring, so hand `TOOLS` to yours.
"""

import json
import sys

import skilldb

# This opens the skills.db here, or else the index that `skilldb setup` made.
index = skilldb.Index()


def search_skills(request: str) -> str:
    """Find skills with instructions for a task. Describe the task in plain words."""
    answer = index.search(request, limit=3, for_model=True)
    if not answer.fits:
        return "No skill fits. Go on without one."
    return json.dumps([{"id": hit.id, "description": hit.description} for hit in answer.results])


def load_skill(id: str) -> str:
    """Read a skill's instructions, by an id that search_skills gave."""
    try:
        return index.read(id)
    except LookupError as error:
        # The message lists the likely ids, so the model can try again.
        return str(error)


TOOLS = [search_skills, load_skill]

if __name__ == "__main__":
    # These are the calls that a model would make.
    found = search_skills(sys.argv[1])
    print(load_skill(json.loads(found)[0]["id"]) if found.startswith("[") else found)
