"""Draws Snakemake's rule graph for a study of each kind, into docs/figures/.

A figure is drawn again only if its rules or edges have changed, and that needs Graphviz's `dot`.
"""

import html
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

FIGURES = Path(__file__).parent / "figures"

# No model is called: the studies are only planned.
_MODEL = 'model: synthetic, endpoint: "http://model.invalid/v1"'
STUDIES = {
    "replay": f"""
        projects: {{shop: {{repository: clone, issues: {{file: issues.csv}}}}}}
        models: {{live: {{agent: opencode, {_MODEL}}}}}
        cutoff: null
        audit: {{}}
        """,
    "field": f"""
        field: {{repositories: {{shop: clone}}, judge: {{{_MODEL}}}, calibration: {{}}}}
        """,
    "review": f"""
        review:
          corpus: {{github: synthetic/shop}}
          models: {{live: {{{_MODEL}}}}}
          judge: {{{_MODEL}}}
          calibration: {{}}
        """,
}

Edges = set[tuple[str, str]]


def planned_edges(kind: str, folder: Path) -> Edges:
    """Return the edges to draw for that study, which is set up in `folder`."""
    (folder / "study.yaml").write_text(STUDIES[kind])
    _write_a_project_with_one_fix(folder)
    if kind == "replay":  # Snakemake knows of the attempts only after the checkpoint `plan`.
        _run(folder, "results/plan.json")
    graph = _run(folder, "--rulegraph")
    rules = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    numbered = re.findall(r"(\d+) -> (\d+)", graph)
    return _without_shortcuts({(rules[first], rules[then]) for first, then in numbered})


def _without_shortcuts(edges: Edges) -> Edges:
    """Drop each edge that a longer path implies. With them, Replay's graph cannot be read."""
    parents: dict[str, set[str]] = defaultdict(set)
    for first, then in edges:
        parents[then].add(first)
    further: dict[str, set[str]] = {}  # the ancestors of a rule's parents
    for rule in TopologicalSorter(parents).static_order():
        further[rule] = {one for own in parents[rule] for one in parents[own] | further[own]}
    return {(first, then) for first, then in edges if first not in further[then]}


def drawn_edges(kind: str) -> Edges:
    """Return the edges in that study's figure, from the title that Graphviz gives to each."""
    figure = FIGURES / f"rules-{kind}.svg"
    text = html.unescape(figure.read_text()) if figure.exists() else ""
    return set(re.findall(r"<title>(\w+)->(\w+)</title>", text))


def draw(kind: str, edges: Edges) -> None:
    graph = f"""digraph {kind} {{
        graph [bgcolor=white, nodesep=0.15, ranksep=0.3]
        node [shape=box, style="rounded,filled", fillcolor="#e7f2fa", fontname=Helvetica]
        node [fontsize=11, height=0.3]
        edge [color="#777777", arrowsize=0.6]
        {"; ".join(f'"{first}" -> "{then}"' for first, then in sorted(edges))}
    }}"""
    figure = FIGURES / f"rules-{kind}.svg"
    subprocess.run(["dot", "-Tsvg", "-o", figure], input=graph, text=True, check=True)


def _write_a_project_with_one_fix(folder: Path) -> None:
    (folder / "issues.csv").write_text("key,title,description\nSHOP-1,Count items,Synthetic\n")
    subprocess.run(["git", "init", "--quiet", folder / "clone"], check=True)
    git = ["git", "-C", folder / "clone", "-c", "user.name=synthetic", "-c", "user.email=none"]
    plain = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}  # Nothing signs these commits.
    for message, body in ("Start", ""), ("Fix SHOP-1", "int items;"):
        (folder / "clone/Cart.java").write_text(f"class Cart {{ {body} }}\n")
        subprocess.run([*git, "add", "."], env=plain, check=True)
        subprocess.run([*git, "commit", "--quiet", "-m", message], env=plain, check=True)


def _run(folder: Path, argument: str) -> str:
    command = [Path(sys.executable).with_name("agentdebt"), "run", "study.yaml", argument]
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


if __name__ == "__main__":
    for kind in STUDIES:
        with tempfile.TemporaryDirectory() as scratch:
            edges = planned_edges(kind, Path(scratch))
        if edges != drawn_edges(kind):
            draw(kind, edges)
