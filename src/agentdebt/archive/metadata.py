"""An archive's description of itself: for people, for citing, for Zenodo and as an RO-Crate."""

import html
import json
from collections.abc import Iterable, Mapping
from typing import Any

from agentdebt.archive import layout
from agentdebt.archive.study_files import as_yaml
from agentdebt.core.runtime.user_messages import warn
from agentdebt.study.archive_keys import Creator
from agentdebt.study.schema import Study

_CRATE = "ro-crate-metadata.json"
_SPECIFICATION = "https://w3id.org/ro/crate/1.1"
_NOBODY = Creator(name="Anonymous")

# What each file or folder at the archive's top holds.
_PARTS = {
    layout.MANIFEST: "The archive's format, the tools' versions, and the corrections in them",
    layout.STUDY: "The study's settings, without keys, commands and local paths",
    layout.FROZEN: "The protocol, as it was frozen",
    layout.DICTIONARY: "Every table and column",
    "METRICS.md": "Every metric",
    "inputs/": "The prompt, PMD's rule set and the raters' sheets, as far as the study has them",
    "git/": "For each project, the git trees and files that were analysed, and its commits",
    "attempts/": "For each project and live model, the patches and transcripts",
    "results/": "Issues, tasks, predictions and measures; in tables/ and field/, the findings",
    "workflow/": "The source of the agentdebt that made this, with its locks",
}
_README = """# {title}

{description}

To verify the checksums, compute the results anew from the patches and compare every table:

```sh
agentdebt replicate replication.zip
```

That runs the agentdebt that you have installed, and no code of this archive. To install the one
that made it, unpack the archive, and in `workflow/` run `pip install -r requirements.lock .`

The tables hold only the text that a result needs. `[…]` marks a gap in an issue's text.

| Path | Holds |
|---|---|
{parts}

{license} The projects' code and issues remain under their own terms, and `workflow/` under its.
"""


def describe(study: Study, members: Iterable[str], synthetic: bool) -> dict[str, str]:
    """Return the content of each metadata file, by name. `members` names the other files."""
    tops = {"".join(name.partition("/")[:2]) for name in members}
    parts = {name: meaning for name, meaning in _PARTS.items() if name in tops}
    about, description = study.archive, _description(study, synthetic)
    creators = [] if about.anonymous else about.creators
    needed = {"creators": creators or about.anonymous, "license": about.license, "date": about.date}
    if lacking := [f"`archive.{key}`" for key, value in needed.items() if not value]:
        warn(f"the archive's metadata is incomplete; set {', '.join(lacking)} before you publish")
    return {
        "README.md": _README.format(
            title=study.title,
            description=description,
            parts="\n".join(f"| `{name}` | {meaning} |" for name, meaning in parts.items()),
            license=f"Licence: {about.license or 'none is stated'}.",
        ),
        "CITATION.cff": as_yaml(_citation(study, description, creators or [_NOBODY])),
        layout.ZENODO: as_json(_zenodo(study, description, creators or [_NOBODY])),
        _CRATE: as_json(_crate(study, description, creators, parts)),
    }


def as_json(content: Mapping[str, Any]) -> str:
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"


def _description(study: Study, synthetic: bool) -> str:
    usual = (
        "The replication archive of a study of what coding agents do to code, made with agentdebt."
    )
    if study.projects:
        usual += (
            f" Projects: {len(study.projects)}. Models: {', '.join(study.registered) or 'none'}."
            f" Analyzers: {', '.join(study.analyzers)}."
        )
    if study.field:
        usual += " It has the measures of pull requests, without their histories."
    if study.review:
        usual += " It has the labels of review comments, and the text of those that were tested."
    label = "SYNTHETIC DATA, which says nothing of any real project or model. " if synthetic else ""
    return label + (study.archive.description or usual)


def _stated(content: Mapping[str, Any]) -> dict[str, Any]:
    """Return the entries that have a value."""
    return {key: value for key, value in content.items() if value}


def _orcid(creator: Creator) -> str | None:
    return creator.orcid and f"https://orcid.org/{creator.orcid}"


def _citation(study: Study, description: str, creators: list[Creator]) -> dict[str, Any]:
    """Return the content of CITATION.cff, version 1.2.0. There only people have affiliations."""
    authors = []
    for creator in creators:
        family, _, given = map(str.strip, creator.name.partition(","))
        person = {"family-names": family, "given-names": given, "affiliation": creator.affiliation}
        author = _stated({**(person if given else {"name": family}), "orcid": _orcid(creator)})
        authors += [author] if author not in authors else []
    about = study.archive
    citation = {
        "cff-version": "1.2.0",
        "message": "If you use this data, please cite it as below.",
        "type": "dataset",
        "title": study.title,
        "abstract": description,
        "authors": authors,
        "keywords": list(dict.fromkeys(about.keywords)),
        "license": about.license,
        "version": about.version,
        "date-released": about.date and about.date.isoformat(),
    }
    return _stated(citation)


def _zenodo(study: Study, description: str, creators: list[Creator]) -> dict[str, Any]:
    """Return the `metadata` of a Zenodo deposit."""
    about = study.archive
    deposit = {
        "upload_type": "dataset",
        "title": study.title,
        "description": f"<p>{html.escape(description)}</p>",
        "creators": [creator.model_dump(exclude_none=True) for creator in creators],
        "access_right": "open",
        "license": about.license and about.license.lower(),
        "keywords": about.keywords,
        "version": about.version,
        "publication_date": about.date and about.date.isoformat(),
    }
    return _stated(deposit)


def _crate(
    study: Study, description: str, creators: list[Creator], parts: Mapping[str, str]
) -> dict[str, Any]:
    """Return the archive's RO-Crate metadata."""
    about = study.archive
    files = [
        {"@id": name, "@type": "Dataset" if name.endswith("/") else "File"}
        | {"name": name, "description": meaning}
        for name, meaning in parts.items()
    ]
    authors = []
    employers: dict[str, str] = {}
    for number, creator in enumerate(creators, 1):
        kind = "Person" if "," in creator.name else "Organization"
        author: dict[str, Any] = {"@id": _orcid(creator) or f"#creator-{number}", "@type": kind}
        if kind == "Person" and creator.affiliation:
            employer = employers.setdefault(creator.affiliation, f"#affiliation-{number}")
            author["affiliation"] = {"@id": employer}
        authors.append(author | {"name": creator.name})
    others = [{"@id": id_, "@type": "Organization", "name": n} for n, id_ in employers.items()]
    terms = {"@id": f"https://spdx.org/licenses/{about.license}"}
    if about.license:
        named = {"name": about.license, "description": f"The licence {about.license}, by SPDX's id"}
        others.append(terms | {"@type": "CreativeWork"} | named)
    descriptor = {"@id": _CRATE, "@type": "CreativeWork", "about": {"@id": "./"}}
    root = {
        "@id": "./",
        "@type": "Dataset",
        "name": study.title,
        "description": description,
        "datePublished": about.date and about.date.isoformat(),
        "license": terms if about.license else "No licence is stated.",
        "version": about.version,
        "keywords": ", ".join(about.keywords),
        "author": [{"@id": author["@id"]} for author in authors],
        "hasPart": [{"@id": name} for name in parts],
    }
    top = [descriptor | {"conformsTo": {"@id": _SPECIFICATION}}, _stated(root)]
    return {"@context": f"{_SPECIFICATION}/context", "@graph": [*top, *files, *authors, *others]}
