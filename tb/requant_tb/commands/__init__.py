"""The `requant` command. Each module here defines one subcommand, named `command`.

A module imports what is slow to load inside its function, so that `--help` stays quick.
"""

import importlib
import os
import pkgutil
import traceback
from typing import Any

import click

from requant_tb.errors import RequantError


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [each.name for each in pkgutil.iter_modules(__path__) if each.name[0] != "_"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # Exit status 1 means a mismatch, so nothing else may end with it.
        try:
            return super().invoke(ctx)
        except (RequantError, OSError) as error:
            click.echo(f"error: {error}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("interrupted: no verdict", err=True)
            ctx.exit(130)
        except (click.ClickException, click.exceptions.Exit, ModuleNotFoundError):
            raise
        except Exception as error:
            if os.environ.get("REQUANT_TRACEBACK"):
                traceback.print_exc()
            click.echo(f"internal error: {error!r}. REQUANT_TRACEBACK=1 shows where.", err=True)
            ctx.exit(2)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="requant")
def requant() -> None:
    """Show that requantization hardware matches a software runtime, bit for bit.

    Exit status: 0 when everything matched, 1 for a mismatch, 2 for bad input or a failed tool.
    """
