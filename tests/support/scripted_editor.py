"""A script in a model's place: it finds the class that the issue names, reads it, and edits it."""

import re

from scripted_endpoint import Reply, Request, call, say, turn

GUARD = 'if (Boolean.getBoolean("scripted")) { throw new IllegalStateException(); }'


def edit_a_class(request: Request) -> Reply:
    """Through OpenCode's tools. It puts a guard before one `return`, which mends nothing."""
    issue, result = request["messages"][1]["content"], request["messages"][-1]["content"]
    if turn(request) == 0:
        return call("glob", pattern="**/src/**/*.java")
    if turn(request) == 1:
        files = [path for path in re.findall(r"^/.*\.java$", result, re.M) if "/test/" not in path]
        named = [path for path in files if path.split("/")[-1].removesuffix(".java") in issue]
        return call("read", filePath=max(named or files, key=len))
    path = re.search(r"<path>(.*)</path>", result)
    text = "\n".join(re.findall(r"^\d+: (.*)", result, re.M))
    if path and (statement := re.search(r"[;{}]\s+(?=return )", text)):
        before = text[: statement.end()]
        return call("edit", filePath=path[1], oldString=before, newString=f"{before}{GUARD} ")
    return say("I have done what I could.")
