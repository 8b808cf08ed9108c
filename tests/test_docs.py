"""The manual's links."""

import re

_CODE = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)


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
        for page in (root / "README.md", *root.glob("docs/*.md"))
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_lists_every_page(root):
    assert set(root.glob("docs/*.md")) <= {file for file, _ in links(root / "README.md")}
