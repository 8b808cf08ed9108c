"""The manual's links and commands."""

import re
import shlex
from pathlib import Path

import snakemake.cli
import typer

from agentdebt.cli.main import app

_CODE = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)


def pages(root):
    return root / "README.md", *root.glob("docs/*.md")


def prose(file):
    return _CODE.sub("", file.read_text())


def anchors(file):
    headings = re.findall(r"^#+ (.*)", prose(file), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", prose(page)):
        yield page.parent / (name or page.name), anchor


def test_every_link_leads_somewhere(root):
    broken = [
        (page.name, file.name, anchor)
        for page in pages(root)
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_lists_every_page(root):
    assert set(root.glob("docs/*.md")) <= {file for file, _ in links(root / "README.md")}


def commands(root, program):
    """The arguments of each one in a block of code."""
    text = "".join(page.read_text() for page in pages(root))
    lines = re.findall(rf"(?m)^(?:.* \| )?{program} (.*)", "\n".join(_CODE.findall(text)))
    assert lines
    return [shlex.split(line, comments=True) for line in lines]


def test_snakemake_takes_no_target_for_a_study_file(root):
    parser = snakemake.cli.get_argument_parser()
    for arguments in commands(root, "snakemake"):
        assert parser.parse_args(arguments).configfile == [Path("study.yaml")]


def test_every_command_and_option_exists(root):
    ours, theirs = typer.main.get_command(app).commands, snakemake.cli.get_argument_parser()
    for name, *arguments in commands(root, "agentdebt"):
        known = {option for own in ours[name].params for option in own.opts}
        options = {word for word in arguments if word.startswith("--")}
        if name in ("run", "replicate"):
            known |= set(theirs._option_string_actions)
        assert options <= known, name
