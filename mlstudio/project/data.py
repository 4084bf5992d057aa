"""Which samples and features are analysed, and how they are prepared."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import ArrayLike

from mlstudio.core.measurement import TITLES
from mlstudio.core.parameters import Choice, Flag
from mlstudio.core.preparation.references import REFERENCE, References
from mlstudio.core.preparation.step import AUTO
from mlstudio.core.preparation.steps import Preparation
from mlstudio.core.settings import Scope, of_parameter, setting
from mlstudio.core.table import Role
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.source import Source
from mlstudio.study.added import AddedColumn
from mlstudio.study.editing.rules import TableRules
from mlstudio.study.roles import RoleChoices
from mlstudio.study.samples import RowSet


@dataclass(frozen=True)
class DataSettings:
    source: Source
    roles: RoleChoices = RoleChoices()
    excluded: RowSet = RowSet()  # Rows of the file, as are those of added columns.
    added: tuple[AddedColumn, ...] = ()
    preparation: Preparation = Preparation()
    references: References = setting(References(), Scope.DECISION, option=REFERENCE)
    measured: str = of_parameter(Choice(
        "measured", "Measured", default=AUTO,
        options=((AUTO, "Auto"), *((str(kind), title) for kind, title in TITLES.items())),
        help="What the values are. It sets the usual preparation, test and effect.",
    ))  # fmt: skip
    rules: TableRules = TableRules()
    without_batches: bool = of_parameter(
        Flag(
            "without_batches",
            "Remove batches",
            default=False,
            help="Take blocks, batches and drift out of PCA, t-SNE and the heat map. Scores, tests "
            "and clusters never see these values.",
        ),
        Scope.VIEW,
    )
    reasons: tuple[tuple[int, str], ...] = setting((), Scope.DECISION)  # Of checked rows.
    # What the user typed: for rules, by their keys, and for excluded rows.
    rule_reasons: tuple[tuple[str, str], ...] = setting((), Scope.DECISION)
    row_reasons: tuple[tuple[RowSet, str], ...] = setting((), Scope.DECISION)

    @property
    def row_basis(self) -> Hashable:
        """While it stays the same, a position in the table is the same sample."""
        rules = self.rules
        return self.source, (rules.keep or rules.compare) and replace(rules, renamed=())

    def without_idle_columns(self) -> "DataSettings":
        """Keeping clusters as a column changes no analysis until the column is put to use."""
        used = (c for c in self.added if self.roles.mentions(c.name) or self.rules.mention(c.name))
        return replace(self, added=tuple(used))

    def with_roles(self, **changes: Any) -> "DataSettings":
        return replace(self, roles=replace(self.roles, **changes))

    def with_role(self, names: Sequence[str], role: Role) -> "DataSettings":
        roles, rules = self.roles.with_role(names, role), self.rules
        if roles.outcome != self.roles.outcome:
            rules = replace(rules, compare=())  # They were classes of the last outcome.
        return replace(self, roles=roles, rules=rules)

    def with_column(self, column: AddedColumn) -> "DataSettings":
        """Add a column, in place of any added one of the same name."""
        others = tuple(other for other in self.added if other.name != column.name)
        return replace(self, added=(*others, column))

    def with_other_features(self, source: Source, before: Loaded, after: Loaded) -> "DataSettings":
        """The same samples with other features or class names: what names the old ones goes."""
        roles, table = self.roles, after.table
        gone = [name for name in before.table.names if name not in table and roles.mentions(name)]
        roles = roles.with_role(gone, Role.FEATURE) if gone else roles
        renamed = dict(zip(self.source.classes, source.classes, strict=True))
        roles = replace(
            roles,
            positive=renamed.get(roles.positive or "", roles.positive),
            only_features=roles.only_features if before.table.names == table.names else None,
            roles=tuple(pair for pair in roles.roles if pair[0] not in gone),
        )
        return replace(self, source=source, roles=roles)

    def excluding_for(self, reasons: Mapping[int, str]) -> "DataSettings":
        every = tuple(sorted((dict(self.reasons) | dict(reasons)).items()))
        return replace(self.excluding(list(reasons)), reasons=every)

    def excluding(self, rows: ArrayLike) -> "DataSettings":
        return replace(self, excluded=self.excluded.plus(rows))
