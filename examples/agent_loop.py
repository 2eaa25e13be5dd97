"""An agent loop over the project's skills, for any OpenAI-compatible server such as Ollama or llama.cpp.

Usage: python3 agent_loop.py http://localhost:11434/v1 MODEL "TASK"
"""

import json
import sys
import urllib.request
import uuid
from typing import Any

import swpm

MAX_TURNS = 10


def ask_model(url: str, body: dict[str, Any]) -> Any:
    request = urllib.request.Request(
        f"{url}/chat/completions", json.dumps(body).encode(), {"Content-Type": "application/json"}
    )
    with urllib.request.urlopen(request, timeout=300) as response:
        return json.load(response)["choices"][0]["message"]


def ask_user(question: dict[str, Any]) -> bool:
    print(question["text"], "[y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().startswith("y")


def main(url: str, model: str, task: str) -> None:
    with swpm.Project() as project:
        tools = project.declare("openai", [skill["name"] for skill in project.find(task) if skill["tool"]])
        messages = [{"role": "user", "content": task}]
        task_id = str(uuid.uuid4())
        for _ in range(MAX_TURNS):
            message = ask_model(url, {"model": model, "messages": messages, "tools": tools})
            if not message.get("tool_calls"):
                print(message["content"])
                return
            messages += [message, *project.answer("openai", message["tool_calls"], confirm=ask_user, task=task_id)]
    sys.exit("the model did not finish")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 4 else sys.exit(__doc__)
