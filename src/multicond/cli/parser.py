"""The ``multicond`` command. It imports no library until a subcommand runs, so help is quick."""

import argparse
import codecs
import sys
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

import multicond
from multicond.cli.process import as_a_command, importing_for_good
from multicond.utils.errors import InputError

FORMATS = "a CSV, TSV, xlsx, Parquet or ARFF file"
EXAMPLES = {
    "fit": "multicond fit loans.csv --label status --out model.npz",
    "predict": "multicond predict model.npz new.csv --explain --out answers.xlsx",
    "impute": "multicond impute model.npz loans.csv --out filled.csv",
    "sample": "multicond sample model.npz --rows 100 --given home=rent",
    "outliers": "multicond outliers model.npz loans.csv --top 10",
    "describe": "multicond describe model.npz loans.csv --out report.html",
    "compare": "multicond compare loans.csv --label status",
    "reproduce": "multicond reproduce mcl",
}


class _Parser(argparse.ArgumentParser):
    """Raises ``InputError``, and reads an ambiguous abbreviation as the first option that it fits.

    argparse would refuse such an abbreviation, so adding an option could break a user's script.
    """

    def __init__(self, **settings: Any) -> None:
        self.option_names: list[str] = []
        super().__init__(**settings)

    def add_argument(self, *names: Any, group: Any = None, **settings: Any) -> argparse.Action:
        """Add an argument, under the heading of ``group`` if one is given, and record its names."""
        add = group.add_argument if group else super().add_argument
        action = add(*names, **settings)
        self.option_names += action.option_strings
        return action

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        words = list(sys.argv[1:] if args is None else args)
        end = words.index("--") if "--" in words else len(words)  # No option follows "--".
        words[:end] = map(self._expand_abbreviation, words[:end])
        return super().parse_known_args(words, namespace)

    def _expand_abbreviation(self, word: str) -> str:
        name, equals, value = word.partition("=")
        if name.startswith("--") and name not in self.option_names:
            name = next((full for full in self.option_names if full.startswith(name)), name)
        return name + equals + value

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def _encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError as error:
        raise argparse.ArgumentTypeError(error) from error


def _delimiter(text: str) -> str:
    return {"tab": "\t", r"\t": "\t", "space": " "}.get(text, text)


def _cores(text: str) -> str:
    if text != "all" and not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"{text!r} is neither a positive number nor 'all'")
    return text


def _integer_between(least: int, most: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(
                f"{text!r} is not a whole number from {least} to {most:,}"
            )
        return int(text)

    return count


def _probability(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < 1:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a probability between 0 and 1, such as 0.2")


def _add_training_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    repeatable: dict[str, Any] = {"metavar": "COLUMN", "action": "append", "default": []}
    add("--label", metavar="COLUMN", help="what to predict; empty cells are unlabelled rows")
    add("--text", metavar="COLUMN", help="predict from the documents in this column")
    add("--group", metavar="COLUMN", help="keep rows that share this value together in every split")
    add("--ignore", **repeatable, help="leave out a column; may be repeated")
    add("--categorical", **repeatable, help="read a column as categories; may be repeated")
    add("--cores", metavar="N", type=_cores, default="all", help="default: all")
    add("--keep", **repeatable, help="use a column that looks like row numbers; may be repeated")
    add("--task", choices=["classes", "numbers"], help="what the label holds; default: a guess")
    add("--time", metavar="COLUMN", help="dates or numbers; validate on the latest rows")
    add("--positive", metavar="CLASS", help="the class to find; default: a rare one")


def _add_prediction_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--explain", action="store_true", help="add each row's three main reasons")
    add("--positive", metavar="CLASS", help="the class that --explain and --threshold are about")
    add("--threshold", metavar="P", type=_probability, help="predict that class from this chance")


def _add_shared_options(command: _Parser) -> None:
    command.add_argument(
        "--seed", metavar="N", type=_integer_between(0, 1_000_000), default=0, help="default: 0"
    )
    reading = command.add_argument_group("reading, if a file is ambiguous")
    add = partial(command.add_argument, group=reading)
    add("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    add("--encoding", type=_encoding, metavar="NAME", help="if not Unicode or Windows-1252")
    add("--delimiter", type=_delimiter, metavar="MARK", help="a character, tab or space")
    add("--sheet", metavar="NAME", help="a workbook's sheet, by name or by number from 1")
    add("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    add("--date-order", choices=["dmy", "mdy", "ymd"], help="for dates such as 01/02/2024")
    add("--missing", metavar="WORD", action="append", default=[], help="a word that marks a gap")
    add("--keep-totals", action="store_true", help="keep rows that look like sums of the others")
    add(
        "--header-rows",
        metavar="N",
        type=_integer_between(0, 100),
        help="how many rows the header has",
    )


def _add_drawing_options(fit: _Parser, sample: _Parser) -> None:
    fit.add_argument(
        "--min-count",
        metavar="N",
        type=_integer_between(1, 1_000_000),
        default=5,
        help="hide any value that fewer rows hold; default: 5",
    )
    fit.add_argument(
        "--drop-rule",
        metavar="RULE",
        action="append",
        default=[],
        help="a rule's text, a column for all its rules, or all; may be repeated",
    )
    sample.add_argument("--gaps", action="store_true", help="leave cells empty as the table does")
    sample.add_argument(
        "--check", metavar="DATA", dest="data", type=Path, help="compare the rows with this file's"
    )


def _parser() -> argparse.ArgumentParser:
    examples = "".join(f"\n  {example}" for example in EXAMPLES.values())
    parser = _Parser(
        prog="multicond",
        description=multicond.__doc__,
        epilog=f"examples:{examples}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=multicond.__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, **more: Any) -> _Parser:
        settings: dict[str, Any] = {"description": f"{summary[0].upper()}{summary[1:]}."} | more
        return commands.add_parser(
            name,
            help=summary,
            epilog=f"example:\n  {EXAMPLES[name]}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            **settings,
        )

    fit = command("fit", "fit a model of a label, or of the whole table")
    fit.add_argument("data", type=Path, help=FORMATS)
    fit.add_argument(
        "--out", metavar="FILE", type=Path, default="model.npz", help="default: model.npz"
    )
    _add_training_options(fit)

    predict = command("predict", "predict the label, with probabilities or an interval")
    impute = command("impute", "copy a file with its gaps filled")
    sample = command("sample", "draw new rows")
    outliers = command("outliers", "list the rows that look wrong, each with its most unusual cell")
    describe = command("describe", "write one page that explains a table and its model")
    for each in predict, impute, sample, outliers, describe:
        each.add_argument("model", type=Path, help="a file that fit or compare saved")
        if each is not sample:
            each.add_argument(
                "data", type=Path, help="a file with the model's columns, in any order"
            )
    describe.add_argument("--out", metavar="FILE", type=Path, help="default: report.html")
    for each in predict, impute, sample, outliers:
        formats = "CSV, TSV, xlsx or Parquet, by its name; default: standard output"
        each.add_argument("--out", metavar="FILE", type=Path, help=formats)
    count: dict[str, Any] = {"metavar": "N", "type": _integer_between(1, 10**12)}
    impute.add_argument("--draws", **count, help="write this many randomly filled copies")
    impute.add_argument(
        "--only", metavar="COLUMN", action="append", help="fill just this column; may be repeated"
    )
    sample.add_argument("--rows", **count, required=True, help="how many rows to draw")
    sample.add_argument(
        "--given",
        metavar="COLUMN=VALUE",
        action="append",
        default=[],
        help="a value, LOW..HIGH, or categories with commas between; may be repeated",
    )
    outliers.add_argument(
        "--top", **count, help="list this many rows; default: those beyond chance"
    )

    compare = command("compare", "compare our models with baselines on your table")
    compare.add_argument("data", type=Path, help=f"{FORMATS}, or an experiment.yaml to rerun")
    compare.add_argument("--out", metavar="DIR", type=Path, help="default: comparison")
    compare.add_argument("--quick", action="store_true", help="give each method one setting")
    _add_training_options(compare)

    for each in fit, predict, impute, sample, outliers, describe, compare:
        _add_shared_options(each)
    compare.set_defaults(seed=None)  # A rerun then keeps the seed of its experiment.
    _add_prediction_options(predict)
    _add_drawing_options(fit, sample)

    command(
        "reproduce",
        "run the published experiments",
        usage="multicond reproduce [TARGET]... [--verbose] [Snakemake's options]",
        description="Run the packaged workflow in this folder. A target is mcl, regbayes or the\n"
        "name of an experiment; with none, they all run. The target tables runs only\n"
        "when it is named. --verbose shows Snakemake's own output in place of the\n"
        "progress line. Other arguments go to Snakemake.",
        allow_abbrev=False,
    )
    return parser


def main(argv: list[str] | None = None) -> int:
    """Run a subcommand and return its exit status.

    Bad input prints one line on standard error and returns 2.
    """
    with as_a_command():
        return _run(sys.argv[1:] if argv is None else argv, owns_process=argv is None)


def _run(argv: list[str], owns_process: bool) -> int:
    try:
        if argv[:1] == ["reproduce"] and not {"-h", "--help"} & set(argv):
            arguments = argparse.Namespace(command="reproduce", passed_on=argv[1:])
        else:
            arguments = _parser().parse_args(argv)
        with importing_for_good() if owns_process else nullcontext():
            command = import_module(f"multicond.cli.commands.{arguments.command}")
        return command.run(arguments)
    except ModuleNotFoundError as error:
        extra = "plots" if argv[0] == "describe" else "workflow"
        message = f"{error.name} is not installed: install multicond with its [{extra}] extra."
    except BrokenPipeError:  # The reader of the results, such as `head`, has all that it wants.
        return 0
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except InputError as error:
        message = str(error)
    except KeyboardInterrupt:
        return 130
    print("multicond: error:", " ".join(message.splitlines()), file=sys.stderr)
    return 2
