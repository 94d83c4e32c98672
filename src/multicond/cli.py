"""The ``multicond`` command."""

import argparse
import codecs
import io
import sys
from importlib import import_module
from pathlib import Path
from typing import NoReturn

import multicond
from multicond.errors import InputError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def _encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError as error:
        raise argparse.ArgumentTypeError(error) from error


def _cores(text: str) -> str:
    if text != "all" and not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"{text!r} is neither a positive number nor 'all'")
    return text


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="multicond", description=multicond.__doc__)
    parser.add_argument("--version", action="version", version=multicond.__version__)
    commands = parser.add_subparsers(dest="command", required=True)

    compare = commands.add_parser("compare", help="compare objectives and baselines on your table")
    add = compare.add_argument
    add("data", type=Path, help="a CSV, TSV, xlsx or Parquet file, or an experiment.yaml to rerun")
    add("--label", metavar="COLUMN", help="the class to predict; empty cells are unlabelled rows")
    add("--text", metavar="COLUMN", help="classify the documents in this column")
    add("--group", metavar="COLUMN", help="keep rows that share this value together in every split")
    add("--ignore", metavar="COLUMN", action="append", default=[], help="leave out a column")
    add("--categorical", metavar="COLUMN", action="append", default=[], help="read as categories")
    add("--out", metavar="DIR", type=Path, default=Path("comparison"), help="default: comparison")
    add("--cores", metavar="N", type=_cores, default="all", help="default: all")
    add("--quick", action="store_true", help="try one setting of each method")

    predict = commands.add_parser("predict", help="apply a saved model to a file")
    predict.add_argument("model", type=Path, help="a model.npz")
    predict.add_argument("data", type=Path, help="a file with the model's columns, in any order")
    predict.add_argument("--out", metavar="FILE", type=Path, help="default: standard output")

    for reader in compare, predict:
        reader.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="if ambiguous")
        reader.add_argument("--encoding", type=_encoding, help="if not Unicode or Windows-1252")

    commands.add_parser(
        "reproduce",
        help="run the published experiments",
        usage="multicond reproduce [TARGET]... [--verbose] [Snakemake's options]",
        description="Run the packaged workflow in this folder. A target is mcl, regbayes or the "
        "name of an experiment; with none, they all run. The target tables runs only when it is "
        "named. --verbose shows Snakemake's own output in place of the progress line. Other "
        "arguments go to Snakemake.",
        allow_abbrev=False,
    )
    return parser


def main(argv: list[str] | None = None) -> int:
    """Run a subcommand. Bad input gives one line on standard error, and status 2."""
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):  # The terminal may lack a column name's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if argv[:1] == ["reproduce"] and not {"-h", "--help"} & set(argv):
            arguments = argparse.Namespace(command="reproduce", passed_on=argv[1:])
        else:
            arguments = _parser().parse_args(argv)
        return import_module(f"multicond.commands.{arguments.command}").run(arguments)
    except ModuleNotFoundError as error:
        message = f"{error.name} is not installed: install multicond with its [workflow] extra."
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        return 0
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except InputError as error:
        message = str(error)
    except KeyboardInterrupt:
        return 130
    print("multicond: error:", " ".join(message.splitlines()), file=sys.stderr)
    return 2
