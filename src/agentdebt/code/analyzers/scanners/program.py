"""A tool that users bring themselves."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from agentdebt.code.analyzers.report import Reading, Report

# Runs the user's program with these arguments in the folder of the sources. What it prints is
# kept in the file `into`, if one is given.
Call = Callable[..., None]


class Program(NamedTuple):
    """How to run a tool that users bring, and how to read what it writes."""

    run: Callable[[Call, Path, Path], None]  # from the sources to an empty folder
    read: Callable[[Path], Report]  # a file or a folder; paths stay as the tool spells them
    # Whether one file's readings can be of this text. Paths alone rarely tell two states apart.
    fits: Callable[[Sequence[Reading], bytes], bool] = lambda readings, source: True
    skips_files: bool = False
