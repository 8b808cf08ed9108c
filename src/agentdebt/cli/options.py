"""How options are typed and shown, where that differs from Typer's own way."""

from typing import Any

from typer.core import TyperCommand, TyperGroup, TyperOption

_TAKE_SEVERAL = "--predictions", "--results"


class Command(TyperCommand):
    """A command that takes `--predictions A B` for `--predictions A --predictions B`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread: list[str] = []
        flag = None
        for word in args:
            if word.startswith("-"):
                name = word.partition("=")[0]
                flag = name if name in _TAKE_SEVERAL else None
            elif flag and spread[-1] != flag:
                spread.append(flag)
            spread.append(word)
        return super().parse_args(ctx, spread)

    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_switches(super().get_params(ctx))


class Commands(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_switches(super().get_params(ctx))


def _with_bare_switches(params: list[Any]) -> list[Any]:
    """Keep the help from showing `--slurm <bool>`, which reads as if the switch took a value."""
    for param in params:
        if isinstance(param, TyperOption) and param.is_flag:
            param.metavar = ""
    return params
