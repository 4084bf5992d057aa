"""A model's scores: one record for scripts, for `--json` and for print."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mlstudio.analyses.questions import Supposed
from mlstudio.analyses.survival_steps import GroupCurves
from mlstudio.analyses.tried import Scoreboard
from mlstudio.core.arrays import Ints
from mlstudio.core.evaluation import calls
from mlstudio.core.evaluation.added_value import AddedValue
from mlstudio.core.evaluation.assessment import Assessment, ClassAssessment
from mlstudio.core.evaluation.equation import Equation
from mlstudio.core.evaluation.explanation import Importance, Weights
from mlstudio.core.evaluation.horizon import AtHorizon
from mlstudio.core.evaluation.latent import LatentView
from mlstudio.core.evaluation.operating_point import OperatingPoint
from mlstudio.core.evaluation.panel import Panel
from mlstudio.core.evaluation.proportionality import Proportionality
from mlstudio.core.evaluation.pushes import Pushes
from mlstudio.core.evaluation.rates import rates
from mlstudio.core.evaluation.schemes import Threshold
from mlstudio.core.messages import Notice
from mlstudio.core.notices import NoticeKind
from mlstudio.core.outcome import OUTCOME_KINDS, SURVIVAL, OutcomeKind
from mlstudio.core.statistics.estimate import Estimate
from mlstudio.figures import survival
from mlstudio.figures.evaluation import features, tables, use, wording
from mlstudio.figures.evaluation.features import fit_words, vip_table
from mlstudio.figures.evaluation.panel import panel_summary, panel_table, size_table
from mlstudio.figures.evaluation.tables import confounder_table, either_way
from mlstudio.figures.result_table import ResultTable
from mlstudio.project.evaluation import EvaluationSettings

_MOST_FEATURES = 20
Part = str | ResultTable
# Every record has these. What does not apply to its outcome is None.
ALWAYS = (
    *(f"{kind.measure}{part}" for kind in OUTCOME_KINDS.values() for part in ("", "_interval")),
    *("accuracy", "threshold", "confusion", "direction"),
)


@dataclass(frozen=True, repr=False)
class Scores:
    """How well a model did. Each of its `fields` is also an attribute."""

    fields: Mapping[str, Any]
    notices: tuple[Notice, ...] = field(default=(), compare=False)
    parts: tuple[Part, ...] = field(default=(), compare=False)  # For people; the first sums it up.

    def __getattr__(self, name: str) -> Any:
        if name in ALWAYS or name in vars(self).get("fields", ()):
            return self.fields.get(name)
        raise AttributeError(f"These scores have no {name!r}.")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *ALWAYS, *self.fields]

    def __repr__(self) -> str:
        lines = [str(self.parts[0])]
        if rates := self.fields.get("rates"):
            shown = ("accuracy", "sensitivity", "specificity")
            lines.append(", ".join(f"{k} {wording.number(rates[k])}" for k in shown).capitalize())
            if "horizon" in self.fields:
                lines[-1] += f", for an {self.fields['positive']}"
        return "\n".join([*lines, *(f"Note: {notice.text}" for notice in self.notices)])

    def adding(
        self, fields: Mapping[str, Any], *parts: Part, notices: Sequence[Notice] = ()
    ) -> "Scores":
        told = tuple(dict.fromkeys([*self.notices, *notices]))
        return Scores({**self.fields, **fields}, told, self.parts + parts)

    @classmethod
    def of(
        cls, found: Assessment, settings: EvaluationSettings, point: OperatingPoint | None = None
    ) -> "Scores":
        """Without a `point`, the decisions are those in the assessment."""
        verdict = calls.verdict(found, point)
        fields = {
            "learner": found.key,
            **_headline(found),
            "baseline": float(found.headline.estimate.baseline),
            "verdict": verdict,
            "converged": found.converged,
            "judged_by": found.judged_by,
            "rates": {},
            "confounders": [
                {"column": each.column, "auc_alone": each.alone, "auc_within": each.within.value}
                for each in found.confounders
            ],
        }
        headline = f"{wording.headline(found)} ({wording.uncertainty(found)})"
        scores = cls(
            fields, found.notices, (f"{wording.provenance(found)}\n{headline}\n{verdict}",)
        )
        if isinstance(found, ClassAssessment):
            scores = scores._with_decisions(
                point or OperatingPoint.of(found, Threshold(settings.threshold.start)), settings
            )
        elif point:
            scores = scores._with_horizon(point, settings)
        if found.confounders:
            scores = scores.adding({}, confounder_table(found.confounders))
        if found.tuned:
            tuned = [{"learner": choice.key, **dict(choice.fixed)} for choice in found.choices]
            said = f"The inner folds chose: {wording.settled_on(found)}."
            scores = scores.adding({"tuned": tuned}, said)
        if found.chosen:
            table = features.chosen_table(found.chosen).first(_MOST_FEATURES)
            scores = scores.adding({"selected": dict(found.chosen)}, table)
        return scores

    def _with_decisions(self, point: OperatingPoint, settings: EvaluationSettings) -> "Scores":
        found, notices = point.found, calls.advice(point)
        estimates = tables.rate_estimates(point, settings.beta, settings.prevalence)
        fields = {
            **{k: v for each in estimates.items() for k, v in _with_interval(*each).items()},
            "rates": {name: float(estimate.value) for name, estimate in estimates.items()},
            "positive": found.classes[found.positive],
            "threshold": float(point.threshold),
            "direction": found.direction,
            **_confusion(found, point.counts),
            "auc_by_class": {found.classes[c]: e.value for c, e in found.headline.by_class.items()},
        }
        if point.preset:
            fields["naive_threshold"] = found.sign * point.preset.naive_threshold
        origin = wording.threshold_origin(point)
        if point.optimistic:
            notices.append(Notice(NoticeKind.THRESHOLD, origin))
        is_told = point.has_one_threshold or found.is_marker or isinstance(found, AtHorizon)
        return self.adding(
            fields,
            f"Threshold {point.threshold:.4g}. {origin}" if is_told else origin,
            tables.matrix_table(found.classes, point.counts),
            tables.rate_table(estimates, settings.beta, settings.prevalence),
            notices=notices,
        )

    def _with_horizon(self, point: OperatingPoint, settings: EvaluationSettings) -> "Scores":
        found = point.found
        assert isinstance(found, AtHorizon)
        assert found.reliability
        groups = survival.median_table(survival.risk_curves(point))
        fields = {
            "horizon": found.horizon,
            **_with_interval("auc_at_horizon", found.headline.estimate),
            "brier": found.reliability.brier,
            "risk_groups": _lines(groups),
        }
        scores = self.adding(fields, groups, survival.horizon_words(point))
        return scores._with_decisions(point, settings)

    def with_premise(self, found: Proportionality) -> "Scores":
        fields = {"proportional_hazards": {"p": found.p, "by_feature": found.by_feature}}
        return self.adding(fields, notices=found.notices)

    def with_panel(self, panel: Panel) -> "Scores":
        members = zip(panel.names, panel.chosen_in.tolist(), panel.stand_ins, strict=True)
        sizes = zip(panel.sizes, panel.scores, strict=True)
        fields = {
            "panel": list(panel.names),
            "panel_members": [
                {"feature": name, "chosen_in": share, "stand_ins": dict(others)}
                for name, share, others in members
            ],
            "panel_sizes": [{"size": size, **_headline(found)} for size, found in sizes],
        }
        return self.adding(fields, panel_table(panel), panel_summary(panel), size_table(panel))

    def with_latent(self, found: LatentView) -> "Scores":
        vip = dict(zip(found.names, found.vip.tolist(), strict=True))
        fields = {"components": found.components, "r2y": found.r2, "q2": found.q2, "vip": vip}
        return self.adding(fields, fit_words(found), vip_table(found).first(_MOST_FEATURES))

    def with_answers(self, supposed: Sequence[Supposed]) -> "Scores":
        entries = [
            {"kind": s.question.kind, "columns": s.question.columns, "answer": s.answer}
            | _headline(s.found)
            for s in supposed
        ]
        return self.adding({"answers": entries}, either_way(supposed)) if entries else self

    def with_chance(self, p: float, rounds: int) -> "Scores":
        return self.adding({"p_value": p}, f"p = {p:.2g}, from {rounds:,} permutations.")

    def with_naive(self, true: Assessment, naive: Mapping[NoticeKind, Assessment]) -> "Scores":
        entries = [{"kind": kind, **_headline(found)} for kind, found in naive.items()]
        for entry, found in zip(entries, naive.values(), strict=True):
            if isinstance(found, ClassAssessment):
                entry |= _confusion(found, found.counts)
        titles = ["With every guard", *(kind.about.naive for kind in naive)]
        return self.adding({"naive": entries}, tables.comparison([true, *naive.values()], titles))

    def with_importance(self, found: Importance, kind: OutcomeKind) -> "Scores":
        table = features.importance_table(found, kind).first(_MOST_FEATURES)
        means = dict(zip(found.names, found.mean.tolist(), strict=True))
        return self.adding({"importance": means}, table)

    def with_weights(self, weights: Weights, kind: OutcomeKind) -> "Scores":
        coefficients = [
            {
                "feature": name,
                "term": weights.terms[at],
                "class": weights.classes[at] if weights.classes else None,
                "against": weights.against or None,
                "weight": weights.weights[at],
                "per_unit": weights.per_unit[at],
                "interval": [weights.low[at], weights.high[at]],
            }
            for at, name in enumerate(weights.names)
        ]
        listing = survival.hazard_table if kind is SURVIVAL else features.weight_table
        table = listing(weights).first(_MOST_FEATURES)
        intercepts = dict(weights.intercepts)
        intercept = intercepts if len(intercepts) > 1 else weights.intercepts[0][1]
        fields = {"firth": weights.firth, "coefficients": coefficients, "intercept": intercept}
        return self.adding(fields, table)

    def with_equation(self, found: Equation) -> "Scores":
        result, table = EquationResult(found), use.equation_table(found)
        short = [table] if len(table) <= 2 * _MOST_FEATURES else []
        return self.adding({"equation": result.fields}, repr(result), *short)

    def with_odds_ratios(self, found: Weights) -> "Scores":
        table = use.odds_table(found)
        entries = [
            {"feature": name, "odds_ratio": ratio, "interval": [low, high]}
            for name, ratio, low, high in zip(*table.exact().values(), strict=True)
        ]
        return self.adding(
            {"odds_ratios": entries}, use.odds_caption(found), table.first(_MOST_FEATURES)
        )

    def with_added_value(self, found: AddedValue) -> "Scores":
        measure = found.own.kind.measure
        beyond = {
            "columns": list(found.names),
            **_headline(found.base),
            f"{measure}_together": found.together.headline.estimate.value,
            **_with_interval("gain", found.gain),
            "p": found.p,
            "p_alone": found.p_alone,
        }
        return self.adding({"beyond": beyond}, use.gain_text(found), use.gain_table(found))


@dataclass(frozen=True, repr=False)
class Comparison:
    """The settings that were scored, and what the best of them is worth."""

    tried: Scoreboard

    @property
    def models(self) -> list[dict[str, Any]]:
        pairs = zip(self.tried.titles, self.tried.found, strict=True)
        return [{"settings": title, **_headline(found)} for title, found in pairs]

    @property
    def best(self) -> dict[str, Any] | None:
        if not (picked := self.tried.picked):
            return None
        corrected = _with_interval("corrected", picked.corrected)
        return {"index": picked.best, **self.models[picked.best], **corrected}

    def __repr__(self) -> str:
        pairs = zip(self.tried.titles, self.tried.found, strict=True)
        lines = [f"{wording.headline(found)}  {title}" for title, found in pairs]
        return "\n".join([*lines, use.picking_text(self.tried)])


@dataclass(frozen=True, repr=False)
class EquationResult:
    found: Equation

    @property
    def fields(self) -> dict[str, Any]:
        return {
            "text": use.equation_text(self.found),
            "notes": use.equation_notes(self.found),
            "threshold": self.found.threshold,
            "table": {k: list(v) for k, v in use.equation_table(self.found).exact().items()},
        }

    def __repr__(self) -> str:
        return "\n".join([use.equation_text(self.found), *use.equation_notes(self.found)])


def push_fields(found: Pushes) -> dict[str, Any]:
    each = dict(zip(found.names, found.pushes.tolist(), strict=True))
    sides = {"towards": found.towards or None, "against": found.against or None}
    return {
        "features": each,
        "others": found.others,
        "usual": found.usual,
        "unit": found.unit.lower(),
        **sides,
    }


def group_scores(found: GroupCurves, notices: Sequence[Notice]) -> Scores:
    """The p of a cut-off that was chosen is the corrected one."""
    table = survival.median_table(survival.curves_of(found))
    is_chosen = found.corrected_p is not None
    fields = {
        "groups": _lines(table),
        "chi_square": found.chi_square,
        "p": found.corrected_p if is_chosen else found.p,
        "corrected": is_chosen,
        "cut": found.cut,
        **_with_interval("hazard_ratio", found.hazard_ratio),
    }
    medians = (
        f"{name}: median {table.text(at, 3)}" for at, (name, _) in enumerate(found.curves.values())
    )
    summary = "\n".join(filter(None, [survival.test_words(found), *medians]))
    return Scores(fields, tuple(notices), (summary, table))


def _lines(medians: ResultTable) -> list[dict[str, Any]]:
    columns = (np.asarray(values).tolist() for values in medians.exact().values())
    keys = "group", "samples", "events", "median"
    return [
        dict(zip(keys, line, strict=True), median_interval=[low, high])
        for *line, low, high in zip(*columns, strict=True)
    ]


def baseline_fields(found: Assessment) -> dict[str, Any]:
    fields = {"learner": found.kind.baseline, found.kind.measure: found.headline.estimate.baseline}
    if isinstance(found, ClassAssessment):
        counts = found.evidence.guessed
        return fields | rates(counts, found.positive) | _confusion(found, counts)
    return fields


def _with_interval(name: str, estimate: Estimate) -> dict[str, Any]:
    interval = float(estimate.low), float(estimate.high)
    return {name: float(estimate.value), f"{name}_interval": interval}


def _headline(found: Assessment) -> dict[str, Any]:
    return _with_interval(found.kind.measure, found.headline.estimate)


def _confusion(found: ClassAssessment, counts: Ints) -> dict[str, Any]:
    matrix = {"classes": list(found.classes), "counts": counts.tolist()}
    return {"confusion": matrix if found.evidence.stands else None}
