"""Entry point of the `requant` command."""

import sys


def main() -> None:
    try:
        from requant_tb.commands import requant

        requant(prog_name="requant")
    except ModuleNotFoundError as error:
        print(
            f"error: this command needs the Python package {error.name!r}. "
            'Install requant with its "sim" extra: pip install ".[sim]" in its checkout.',
            file=sys.stderr,
        )
        sys.exit(2)


if __name__ == "__main__":
    main()
