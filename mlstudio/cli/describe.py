"""`mlstudio describe`: the characteristics of each group, the “Table 1” of a clinical paper."""

import argparse
from pathlib import Path

from mlstudio.cli.options import add_data_arguments, analysis_from
from mlstudio.cli.output import Output
from mlstudio.export.table_file import write_columns
from mlstudio.figures.result_table import Column, ResultTable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    parser.add_argument("--by", metavar="COL", help="the groups; default: the outcome")
    parser.add_argument("--out", type=Path, metavar="FILE.xlsx", help="write the table")


def run(arguments: argparse.Namespace) -> Output:
    analysis = analysis_from(arguments)
    columns = analysis.describe(arguments.by)
    if arguments.out:
        write_columns(columns, arguments.out)
    printed = ResultTable(tuple(Column(*each, format=".2g") for each in columns.items()))
    return Output({"table": columns}, [printed], analysis.notices)
