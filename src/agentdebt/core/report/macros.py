"""Numbers as LaTeX macros, each under a key such as `study/tasks`."""

from collections.abc import Iterable

from agentdebt.core.report.latex import SYNTHETIC, escape

# A macro's name cannot hold dots, digits or tildes, and dropping them would make keys collide. So
# `\detokenize` takes the key as it is typed. No part of a key holds the `/` that joins the parts.
_LOOKUP = r"""% \result{KEY} gives a number below. A key that is not below is an error.
\newcommand*{\result}[1]{%
  \ifcsname agentdebt:\detokenize{#1}\endcsname
    \csname agentdebt:\detokenize{#1}\endcsname
  \else
    \PackageError{agentdebt}{There is no result `\detokenize{#1}'}{numbers.tex lists the keys.}%
  \fi}
\def\defineresult#1#2{\expandafter\def\csname agentdebt:\detokenize{#1}\endcsname{#2}}
"""

Entry = tuple[tuple[str, ...], dict[str, str]]  # the start of a key, and values by its last part


def define_macros(entries: Iterable[Entry], synthetic: bool) -> str:
    """Return the LaTeX that defines a macro for every value of the entries."""
    lines = [
        rf"\defineresult{{{'/'.join((*key, name))}}}{{{escape(value)}}}"
        for key, values in entries
        for name, value in values.items()
    ]
    return (f"% {SYNTHETIC}\n" if synthetic else "") + _LOOKUP + "\n".join(lines) + "\n"
