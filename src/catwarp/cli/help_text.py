"""Keeps Python's names for types out of --help."""

import re
from typing import Any

import typer
from typer.core import TyperCommand


class PlainCommand(TyperCommand):
    def get_help(self, ctx: Any) -> str:
        """Each replacement is as wide as what it replaces, so the columns stay aligned."""
        text = super().get_help(ctx).replace("<int>", "N    ").replace("<float>", "NUMBER ")
        # Options that take text have a metavar. typer adds the type to an argument even then.
        return re.sub(r"<(str|path|list\[\w+\])>", lambda found: " " * len(found[0]), text)


class Commands(typer.Typer):
    def command(self, name: str | None = None, **settings: Any) -> Any:
        settings.setdefault("cls", PlainCommand)
        return super().command(name, **settings)
