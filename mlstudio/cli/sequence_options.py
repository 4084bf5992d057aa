"""Options for FASTA files and tables with a column of sequences."""

import argparse
from dataclasses import replace

from mlstudio.core.sequences.choices import MEASURES, SequenceChoices, parse_motifs, parse_words
from mlstudio.readers.source import Source

_USUAL = SequenceChoices()


def add_sequence_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("sequences").add_argument
    add("--negatives", metavar="FILE", help="a FASTA file of class negative; FILE holds positive")
    add("--sequence", metavar="COL", help="a table’s column of sequences, or none")
    words = ",".join(map(str, _USUAL.words))
    add("--words", metavar="1-3", default=words, help=f"word lengths, or none (default {words})")
    add("--word-measure", choices=MEASURES, default=_USUAL.measure, help="of words and motifs")
    add("--motifs", metavar="A,B", action="append", help="your own motifs, in IUPAC letters")
    add("--no-folding", action="store_true", help="leave out the features of the RNA fold")


def with_sequence_options(source: Source, arguments: argparse.Namespace) -> Source:
    column = arguments.sequence
    choices = SequenceChoices(
        "" if column and column.lower() == "none" else column,
        parse_words(arguments.words),
        arguments.word_measure,
        parse_motifs(",".join(arguments.motifs or ())),
        not arguments.no_folding,
    )
    return replace(source.against(arguments.negatives), sequences=choices)
