"""The user's rules and exclusions, each with the reason that was typed for it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from mlstudio.core.messages import listed
from mlstudio.project.data import DataSettings
from mlstudio.readers.loaded import Applied, Loaded
from mlstudio.study.editing.keeping import among_kept
from mlstudio.study.roles import Roles, sample_name
from mlstudio.study.samples import NO_ROWS, RowSet

_MOST_NAMED = 12


@dataclass(frozen=True)
class Decision:
    text: str
    reason: str
    rule: Applied | None = None
    rows: RowSet = NO_ROWS  # Of the file, if it is an exclusion.

    def __str__(self) -> str:
        return f"{self.text} Reason: {self.reason}" if self.reason else self.text


def decisions(own: DataSettings, loaded: Loaded, roles: Roles) -> Iterator[Decision]:
    for rule in loaded.work.applied:
        reason = dict(own.rule_reasons).get(own.rules.key(rule.part, rule.at), "")
        yield Decision(rule.text, reason, rule)
    rest = own.excluded.minus(*(rows for rows, _ in own.row_reasons))
    for rows, reason in (*own.row_reasons, (rest, "")):
        kept = among_kept(loaded, rows).rows
        if len(kept := kept[kept < loaded.table.row_count]):
            names = [sample_name(loaded, roles, row) for row in kept[:_MOST_NAMED].tolist()]
            who = listed(names + [""] * len(kept[_MOST_NAMED:]), _MOST_NAMED)
            yield Decision(f"{who} {'were' if names[1:] else 'was'} excluded.", reason, rows=rows)


def with_reason(own: DataSettings, decision: Decision, reason: str) -> DataSettings:
    """An empty one takes the last away."""
    if rule := decision.rule:
        typed = dict(own.rule_reasons) | {own.rules.key(rule.part, rule.at): reason}
        return replace(own, rule_reasons=tuple(pair for pair in typed.items() if pair[1]))
    others = ((rows.minus(decision.rows), its) for rows, its in own.row_reasons)
    return replace(own, row_reasons=tuple(filter(all, (*others, (decision.rows, reason)))))
