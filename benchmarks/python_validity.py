"""Compare Python's complexity and import graph with those of radon, complexipy and grimp.

    pip install radon==6.0.1 complexipy==9.0.0 grimp==3.21
    python benchmarks/python_validity.py CLONE PACKAGE_FOLDER [--commit HEAD] [--list]

The package's folder is given from the top of the clone, as in `src/flask`. None of its code is run.
"""

import argparse
import ast
import subprocess
import sys
import warnings
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import complexipy
import grimp
from radon.visitors import ComplexityVisitor

from agentdebt.code.analyzers.readers import reading_of
from agentdebt.code.analyzers.syntax.files import FileReader
from agentdebt.code.analyzers.syntax.scores import MethodScores
from agentdebt.code.languages.outline import IMPLICIT
from agentdebt.code.languages.python.language import PYTHON

FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef


def functions(node, owner=IMPLICIT):
    """Yield the class and node of each function that lies in no other, by Python's own parser."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, FUNCTIONS):
            yield owner, child
        elif isinstance(child, ast.ClassDef):
            yield from functions(child, f"{owner}.{child.name}")
        elif not isinstance(child, ast.expr):
            yield from functions(child, owner)


def by_radon(function):
    """Return radon's value, and that with the decisions of the inner functions added."""
    first, *inner = (
        ComplexityVisitor.from_ast(node).functions[0].complexity
        for node in ast.walk(function)
        if isinstance(node, FUNCTIONS)
    )
    return first, first + sum(inner) - len(inner)


def by_complexipy(function, owner, lines):
    code = b"\n".join(lines[function.lineno - 1 : function.end_lineno]).decode()
    code = code.lstrip() if owner == IMPLICIT else f"class C:\n{code}"
    return complexipy.code_complexity(code).functions[0].complexity


def complexity(files, facts, listing):
    equal, totals, count = Counter(), Counter(), 0
    for path, source in files.items():
        ours, lines = defaultdict(list), source.splitlines()
        for each in facts[path]["classes"]:
            for name, row in each["methods"]:
                ours[each["name"], name].append(MethodScores(*row))
        for owner, function in functions(ast.parse(source)):
            own, (plain, whole) = ours[owner, function.name].pop(0), by_radon(function)
            count += 1
            for name, here, there in (
                ("cyclomatic, radon", own.cyclomatic, plain),
                ("cyclomatic, radon with inner functions", own.cyclomatic, whole),
                ("cognitive, complexipy", own.cognitive, by_complexipy(function, owner, lines)),
            ):
                equal[name] += here == there
                totals.update({(name, "ours"): here, (name, "theirs"): there})
                if listing and here != there:
                    print(f"{name}: {path}:{function.lineno} {function.name}: {here}, not {there}")
    for name, same in equal.items():
        sums = f"in all {totals[name, 'ours']} against {totals[name, 'theirs']}"
        print(f"{name}: {same} of {count} functions equal ({same / count:.2%}); {sums}")


def graph(folder, package, facts, listing):
    held = SimpleNamespace(part=lambda path, take: take(facts[path]))
    resolver = reading_of(PYTHON).resolver(held)
    for path in facts:
        resolver.put(path, path)
    linked = resolver.relink()
    name = {path: PYTHON.named(IMPLICIT, path) for path in facts}
    ours = {(name[path], name[to]) for path, own in linked.items() for to in own.depends_on}
    sys.path.insert(0, str((folder / package).parent))
    sys.modules.pop(package.name, None)
    built = grimp.build_graph(package.name, cache_dir=None)
    theirs = {
        (module, to)
        for module in built.modules
        for to in built.find_modules_directly_imported_by(module) - {module}
    }
    both, unseen = len(ours & theirs), sum(not built.modules >= {*edge} for edge in ours)
    print(f"imports: {both} of grimp's {len(theirs)} edges ({both / len(theirs):.2%})")
    print(f"grimp lacks {len(ours - theirs)} of ours, {unseen} of them at files that it skips")
    for edge in sorted(ours ^ theirs) if listing else ():
        print("only ours:" if edge in ours else "only grimp's:", *edge)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone")
    parser.add_argument("package", type=Path)
    parser.add_argument("--commit", default="HEAD")
    parser.add_argument("--list", action="store_true", help="name each difference")
    given = parser.parse_args()
    warnings.simplefilter("ignore")  # of escapes in the project's strings
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        export = ["git", "-C", given.clone, "archive", given.commit, given.package]
        subprocess.run(["tar", "-x"], input=subprocess.check_output(export), cwd=folder, check=True)
        files = {f.relative_to(folder).as_posix(): f.read_bytes() for f in folder.rglob("*.py")}
        reader = FileReader(PYTHON)
        facts = {path: reader.facts(source) for path, source in files.items()}
        unread = {path: why for path, why in facts.items() if isinstance(why, str)}
        print(f"{len(files)} files; unread: {unread}")
        for path in unread:
            del files[path], facts[path]
        complexity(files, facts, given.list)
        graph(folder, given.package, facts, given.list)


if __name__ == "__main__":
    main()
