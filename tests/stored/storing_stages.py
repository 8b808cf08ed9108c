"""What the stages from version 0.2.0 on store. All of it is synthetic.

`python tests/stored/storing_stages.py` stores a new sample, when one of these formats changes.
"""

import csv
import os
import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

if __name__ == "__main__":
    sys.path += [str(Path(__file__).parents[1] / "support")]

import yaml
from archives import members_of
from forge import Forge
from maven_projects import java, plugin, pom, tags
from repositories import Repository
from scripted_endpoint import say, serve
from scripted_studies import ASK, agentdebt, write_study
from storing import ADDRESS, HERE, LEDGER, keep
from studies import run, write_lines

from agentdebt.code.builds.checkout import files_of
from agentdebt.code.builds.config import BuildKeys
from agentdebt.code.builds.java.maven import Builds, local_repository
from agentdebt.code.sources import Sources
from agentdebt.replay.patches.tested_notes import require_the_same_patches

SAMPLES = sorted(HERE.glob("stages/[0-9]*"))
RATERS = ["first", "second"]
_HELLO = '"messages": [{"role": "user", "content": "Hello"}]'
# By API: a server that speaks it, its path, and the fields of a request.
_APIS = {
    "chat": (None, "chat/completions", _HELLO),
    "messages": ("anthropic", "messages", f'"max_tokens": 9, {_HELLO}'),
    "responses": ("openai-responses", "responses", '"input": "Hello"'),
}


def _function(name, value):
    return f"def {name}():\n    return {value}\n"


def write_clones():
    """The same commits each time: two fixes with a release after each, and four pull requests."""
    clone, issues = Repository(Path("clone")), []
    base = clone.commit({f"shop/{name}.py": _function(name, 1) for name in ("a", "b", "shared")})
    clone.git("tag", "1.0")
    for number, name in enumerate("ab", 1):
        fix = clone.commit({f"shop/{name}.py": _function(name, 2)})
        clone.git("tag", f"1.{number}")
        issue = {"instance_id": f"t-{number}", "title": f"Mend {name}", "body": "It is wrong."}
        issues.append(issue | {"base_commit": base, "fix_commit": fix})
        base = fix
    write_lines(Path("issues.jsonl"), issues)

    forge = Forge(Path("pulls").absolute())
    for number in range(1, 5):
        debt = "# TODO: mend it\n" * (number % 2)
        trailer = "Co-authored-by: synthetic-agent <agent@example.invalid>" * (number % 2)
        files = {f"shop/p{number}.py": debt + _function("f", number)}
        forge.on(number).land(number, files, body=trailer)


def _model(api, address):
    """It asks once, and adds a TODO. Only the model `chat` has a chain."""
    _, path, fields = _APIS[api]
    ask = ASK.replace(_HELLO, fields).replace("chat/completions", path)
    ask = ask.replace("OPENAI", "ANTHROPIC") if api == "messages" else ask
    command = rf"{ask}printf 'debt = 1  # TODO\n' >> shop/shared.py"
    agent = {"agent": "command", "command": command, "chain": api == "chat"}
    access = {"endpoint": address, "api_key_env": "SCRIPTED_KEY"}
    return agent | access | {"model": f"scripted-{api}", "api": api}


def note_results(tree):
    require_the_same_patches(LEDGER, Path("results.json"), {"t-1": True}, "m", {"t-1": tree})


def build():
    """The build of a Maven project that generates a source file."""
    copying = plugin("org.codehaus.mojo:templating-maven-plugin:1.0.0", "filter-sources")
    files = {"pom.xml": pom(build=tags(plugins=copying))} | java("class Cart {}")
    maven = Repository(Path("maven"))
    tree = maven.tree(files | java("class Made {}", "src/main/java-templates"))
    with maven.store() as store:
        builds = Builds(store, BuildKeys(), Path("resources/cache/builds/maven"))
        return builds.of(files_of(Sources(store), tree))


def _hide_home(saved):
    """Maven's description names its local repository, which this build does not use."""
    members = members_of(saved)
    with ZipFile(saved, "w", ZIP_DEFLATED) as anew:
        for name, content in members.items():
            anew.writestr(name, content.replace(bytes(local_repository().parent), b"/cache"))


def _fill(blank, filled, answer):
    with Path(blank).open() as stream:
        rows = [row | {"answer": answer} for row in csv.DictReader(stream)]
    Path(filled).parent.mkdir(exist_ok=True)
    with Path(filled).open("w", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def store(sample):
    write_clones()
    field = {"repositories": {"pulls": "pulls"}, "debt": ["syntax"]}
    field["agents"] = {"synthetic-agent": {"author": "synthetic-agent"}}
    field["calibration"] = {"raters": RATERS, "size": 2}
    with ExitStack() as servers:
        models = {}
        for api, (vendor, *_) in _APIS.items():
            endpoint = servers.enter_context(serve(lambda _: say("Stored."), vendor=vendor))
            models[api] = _model(api, endpoint.address) | (endpoint.settings if vendor else {})
        settings = {"analyzers": ["syntax", "ruff"], "verify": "compile", "field": field}
        write_study(Path(), models, audit={"raters": RATERS, "size": 3}, **settings)
        agentdebt(".", "freeze", "study.yaml")
        blanks = "results/audit/handouts/{}.csv", "results/field/handouts/{}.pairs.csv"
        run(".", "study.yaml", *(blank.format(RATERS[0]) for blank in blanks), "--cores", "1")
        for rater in RATERS:
            _fill(blanks[0].format(rater), f"labels/{rater}.csv", "both")
            _fill(blanks[1].format(rater), f"pair-labels/{rater}.pairs.csv", "build_only")
        run(".", "study.yaml", "results/replication.zip", "--cores", "1")
    point_at(ADDRESS)
    note_results("a" * 40)
    build()
    _hide_home(*Path("resources/cache/builds/maven").glob("*.zip"))
    for folder in ("pulls", "maven", *Path().glob("store-*")):
        shutil.rmtree(folder)
    keep(sample)


def point_at(address):
    """Give every model of the study this endpoint."""
    study = yaml.safe_load(Path("study.yaml").read_text())
    for model in study["models"].values():
        model["endpoint"] = address
    Path("study.yaml").write_text(yaml.safe_dump(study))


if __name__ == "__main__":
    os.environ |= {"no_proxy": "127.0.0.1", "SCRIPTED_KEY": "scripted-key"}
    with tempfile.TemporaryDirectory() as folder:
        new = HERE.absolute() / f"stages/{len(SAMPLES) + 1}"
        os.chdir(folder)
        store(new)
