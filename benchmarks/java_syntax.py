"""What we take for Java, against javac: on a JDK's own sources, and on seeded mutants of them.

    AGENTDEBT_JDK=/path/to/jdk-25 python benchmarks/java_syntax.py [FOLDER ...]

Folders of Java files take the place of the JDK's `lib/src.zip`. With SHOW=1 it prints each
disagreement; SEED and MUTANTS give other mutants.
"""

import os
import re
import sys
from collections import Counter
from pathlib import Path
from random import Random
from zipfile import ZipFile

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))
from java_examples import VALID
from javac import Javac

from agentdebt.code.languages.java.outline import parse
from agentdebt.code.languages.java.parser import Reparser
from agentdebt.code.languages.java.syntax.recognizer import faulty_line
from agentdebt.code.languages.java.tokens import lexemes, without_comments

MUTANTS = int(os.environ.get("MUTANTS", 10_000))  # of the files, and as many of the tests' examples
SEED = int(os.environ.get("SEED", 1))
SMALL = 6000  # bytes of code in a file that is mutated


def corpus():
    if sys.argv[1:]:
        files = (file for folder in sys.argv[1:] for file in sorted(Path(folder).rglob("*.java")))
        return [file.read_bytes() for file in files if file.is_file()]
    with ZipFile(Path(os.environ["AGENTDEBT_JDK"], "lib/src.zip")) as archive:
        return [archive.read(name) for name in archive.namelist() if name.endswith(".java")]


def mutants(sources):
    """Yield sources with a token or line dropped, repeated, moved, or replaced by another."""
    random = Random(SEED)
    for _ in range(MUTANTS):
        source, donor = random.choices(sources, k=2)
        by_lines = b"\n" in source and random.random() < 0.3
        parts, others = (own.split(b"\n") if by_lines else lexemes(own) for own in (source, donor))
        at, other = random.randrange(len(parts)), random.choice(others)
        own = parts.pop(at)
        if random.random() < 0.2:
            parts.insert(min(max(at + random.randint(-3, 3), 0), len(parts)), own)
        else:
            parts[at:at] = random.choice([[], [own, own], [other], [other, own]])
        # Lexemes split these, which Java does not allow.
        text = (b"\n" if by_lines else b" ").join(parts)
        yield text.replace(b"> >", b">>").replace(b"non - sealed", b"non-sealed")


def compare(title, sources, javac):
    counts = Counter()
    for source in sources:
        parses = not javac.errors(source) or not javac.errors(source, version=8)
        is_java = not faulty_line(source)
        outcome = {
            (True, True): "both accept",
            (False, False): "both refuse",
            (False, True): "only we accept",
            (True, False): "only javac's parser accepts",
        }[parses, is_java]
        if parses and not is_java and not javac.errors(source, compiling=True):
            outcome = "we refuse what compiles"
        if is_java and not parse(source):
            outcome = "Java that we cannot read"
        counts[outcome] += 1
        if bool(Reparser().syntax_tree(source)) != parses:
            counts["the grammar alone " + ("refuses" if parses else "accepts") + " wrongly"] += 1
        if os.environ.get("SHOW") and not outcome.startswith("both"):
            at = faulty_line(source) or 1
            line = source.split(b"\n")[at - 1] if b"\n" in source and not is_java else source
            print(outcome, sorted(javac.errors(source, compiling=parses)), line, file=sys.stderr)
    print(f"{title}: {dict(counts.most_common())}")


def main():
    sources = corpus()
    code = (re.sub(rb"\n\s*\n", b"\n", without_comments(source)).strip() for source in sources)
    small = [own for own in code if 0 < len(own) < SMALL]
    with Javac(Path(os.environ["AGENTDEBT_JDK"])) as javac:
        compare(f"{len(sources):,} files", sources, javac)
        compare(f"{MUTANTS:,} mutants of them", mutants(small), javac)
        examples = [own.encode() for own in VALID if "\\u" not in own]
        compare(f"{MUTANTS:,} mutants of the examples", mutants(examples), javac)


main()
