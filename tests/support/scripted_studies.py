"""Small studies whose agent is a shell script, which asks a scripted endpoint once."""

import yaml
from studies import command, write_lines

MAIN = "src/main/java"
ASK = r"""
body='{"messages": [{"role": "user", "content": "Hello"}]}'
head='POST /v1/chat/completions HTTP/1.0\r\nAuthorization: Bearer %s\r\nContent-Length: %s\r\n\r\n'
address=${OPENAI_BASE_URL#http://}
printf "$head%s" "$OPENAI_API_KEY" ${#body} "$body" | socat -t 60 - "TCP:${address%/v1},shut-none"
"""


def java(name, value=1):
    return f"class {name} {{\n    int f() {{\n        return {value};\n    }}\n}}\n"


def write_project(repository, titles, files=()):
    """Issue `t-1` has the first title, and so on. All have one base, which is returned."""
    base = repository.commit({f"{MAIN}/A.java": java("A"), **dict(files)})
    fix = repository.commit({f"{MAIN}/A.java": java("A", 2)})
    rows = [
        {"instance_id": f"t-{number}", "base_commit": base, "fix_commit": fix}
        | {"title": title, "body": "It returns the wrong number."}
        for number, title in enumerate(titles, 1)
    ]
    lost = rows[0] | {"instance_id": "lost", "fix_commit": "f" * 40}
    write_lines(repository.path.with_name("issues.jsonl"), [*rows, lost])
    return base


def scripted_model(address, name, actions, **more):
    """It runs the shell commands that `actions` has for a word of the issue's title."""
    cases = "".join(f"*{word}*) {action};;\n" for word, action in actions.items())
    script = f'{ASK}case "$(cat)" in\n{cases}esac\n'
    agent = {"agent": "command", "command": script, "failure_statuses": [1]}
    return agent | {"model": name, "endpoint": address} | more


def write_study(folder, models, projects=("p",), file="study.yaml", **settings):
    project = {"repository": "clone", "issues": {"file": "issues.jsonl"}}
    study = {"projects": {name: dict(project) for name in projects}, "analyzers": ["syntax"]}
    (folder / file).write_text(
        yaml.safe_dump(study | {"models": models, "verify": False} | settings)
    )
    return file


def agentdebt(folder, *arguments, status=0):
    """Its lines, each with single spaces between its words."""
    done = command("agentdebt", folder, *arguments)
    assert done.returncode == status, done.stdout
    return "".join(" ".join(line.split()) + "\n" for line in done.stdout.splitlines())
