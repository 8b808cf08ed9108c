"""A scripted stand-in for `und`, `cs`, `dv8-console` and `jasome`, of which it is none.

It accepts only the command lines that the docs give, and writes files in each tool's shape. Its one
measure is the number of `if (` in a file. The first two arguments are the tool and a folder: with
the file `unlicensed` there it fails always, and in any case on sources that say CRASH.
"""

import json
import sys
from pathlib import Path


def java_files(folder):
    files = {file: file.read_text() for file in sorted(Path(folder).rglob("*.java"))}
    if any("CRASH" in text for text in files.values()):
        sys.exit("scripted crash")
    return files


def understand_csv(folder):
    rows = ["Kind,Name,File,CountLine,CountLineCode,SumCyclomatic,Cyclomatic"]
    for file, text in java_files(folder).items():
        lines, branches = len(text.splitlines()), text.count("if (")
        rows.append(f"File,{file.name},{file},{lines},{lines},{branches},")
        rows.append(f"Class,p.{file.stem},{file},{lines},{lines},{branches},")
        rows.append(f"Method,p.{file.stem}.run,{file},1,1,,{branches}")
    return "\n".join(rows)


def understand(arguments):
    match arguments:
        case ["create", "-db", database, "-languages", "java"]:
            Path(database).mkdir()
        case ["add", folder, database]:
            Path(database, "added").write_text(folder)
        case ["settings", "-metrics", "all", "-metricsOutputFile", file, *_, database]:
            Path(database, "output").write_text(file)
        case ["analyze", database]:
            Path(database, "rows").write_text(understand_csv(Path(database, "added").read_text()))
        case ["metrics", database]:
            Path(database, "rows").rename(Path(database, "output").read_text())
        case _:
            sys.exit("unknown command")


def codescene(arguments):
    assert arguments[:2] + arguments[3:] == ["review", "--file-list", "--output-format", "json"]
    files, reviews = java_files("."), []
    for path in Path(arguments[2]).read_text().splitlines():
        lines = enumerate(files[Path(path)].splitlines(), 1)
        functions = [{"start-line": number} for number, line in lines if "if (" in line]
        smells = [{"category": "Complex Method", "functions": functions}] if functions else []
        reviews.append({"path": path, "score": 10 - len(functions), "review": smells})
    print("A new version is available", file=sys.stderr)
    print(json.dumps(reviews))


def dv8(arguments):
    match arguments:
        case ["depends:parser", "-inputFolder", folder, "-language", "java", _, output, _, name]:
            files = java_files(folder)
            branches = sum(text.count("if (") for text in files.values())
            matrix = {"variables": list(map(str, files)), "cells": [], "branches": branches}
            Path(output, f"{name}.json").write_text(json.dumps(matrix))
        case ["core:convert-matrix", "-outputFile", matrix, parsed]:
            Path(matrix).write_text(str(json.loads(Path(parsed).read_text())["branches"]))
        case [score, "-outputFile", file, matrix]:
            first, second = score.removeprefix("metrics:").split("-")
            Path(file).write_text(json.dumps({first + second.title(): f"{number(matrix)}%"}))
        case ["arch-issue:arch-issue", "-outputFolder", folder, matrix]:
            rows = [f"{kind},{number(matrix)},2" for kind in ("Clique", "Total")]
            Path(folder).mkdir()
            summary = "\n".join(["Type,InstanceCount,DistinctFileCount", *rows])
            Path(folder, "anti-pattern-summary.csv").write_text(summary)
        case _:
            sys.exit("unknown command")


def number(file):
    return int(Path(file).read_text())


def jasome_xml(folder):
    classes = "".join(
        f'<Class name="{file.stem}" sourceFile="./{file.relative_to(folder)}" '
        f'lineEnd="{len(text.splitlines())}"><Metrics><Metric name="TLOC" value="1"/></Metrics>'
        f'<Methods><Method name="void run()"><Metrics><Metric name="VG" '
        f'value="{text.count("if (")}"/></Metrics></Method></Methods></Class>'
        for file, text in java_files(folder).items()
        if "class " in text
    )
    package = f'<Package name="p"><Classes>{classes}</Classes></Package>'
    return f"<Project><Packages>{package}</Packages></Project>"


def jasome(arguments):
    folder, option, file = arguments
    assert option == "--output"
    Path(file).write_text(jasome_xml(folder))


if __name__ == "__main__":
    if Path(sys.argv[2], "unlicensed").exists():
        sys.exit("scripted: no licence")
    globals()[sys.argv[1]](sys.argv[3:])
