"""Samples on the axes of a picture."""

from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.dataset import Dataset, Grouping
from mlstudio.core.learners.learner import Training
from mlstudio.core.learners.model import DRAWABLE
from mlstudio.core.messages import InputError
from mlstudio.core.outcome import Outcome
from mlstudio.core.preparation.fitting import fit_measuring
from mlstudio.core.preparation.steps import Preparation
from mlstudio.core.projection.pca import Components

# A feature's name, or a principal component's position.
AxisChoice = str | int
MOST_SAMPLES = 1_000
_LEAST_OF_A_CLASS = 10
_FEW_FEATURES = 10


@dataclass(frozen=True)
class Dimension:
    """One axis. It is drawn in the feature's own units, and given to a model as prepared."""

    choice: AxisChoice
    label: str
    span: tuple[float, float]
    centre: float = 0.0
    unit: float = 1.0
    levels: tuple[str, ...] = ()  # A category's samples are strewn around its position in these.

    @property
    def width(self) -> int:
        return len(self.levels) or 1

    @property
    def short_label(self) -> str:
        return self.label if isinstance(self.choice, str) else f"PC{self.choice + 1}"

    def prepared(self, values: Floats) -> Floats:
        if self.levels:
            return np.eye(self.width)[values.round().clip(0, self.width - 1).astype(int)]
        return (values[:, None] - self.centre) / self.unit

    def text(self, value: float) -> str:
        if self.levels:
            return self.levels[min(max(round(value), 0), self.width - 1)]
        return f"{value:,.0f}" if 1e3 <= abs(value) < 1e7 else f"{value:.3g}"


@dataclass(frozen=True, eq=False)
class Plane:
    dimensions: tuple[Dimension, ...]
    places: Floats  # Samples by dimensions.
    outcome: Outcome  # With no classes and all NaN, where there is none.
    ids: Ints  # Row ids, for the user's samples.
    held_out: Bools
    eligible: int = 0  # How many samples these were drawn from, if they are not all.
    incomplete: int = 0  # How many were left out for having no value on an axis.
    subjects: Grouping | None = None

    @property
    def setting(self) -> tuple[str, ...]:
        """What must stay the same for a place and a class on this plane to mean the same."""
        return (*(dimension.label for dimension in self.dimensions), *self.outcome.classes)

    def prepared(self, places: Floats) -> Floats:
        return np.hstack([one.prepared(places[:, at]) for at, one in enumerate(self.dimensions)])

    def training(self, positions: Ints, seed: int) -> Training:
        x, outcome = self.prepared(self.places[positions]), self.outcome
        ends = np.cumsum([dimension.width for dimension in self.dimensions]).tolist()
        categories = tuple(
            range(end - dimension.width, end)
            for dimension, end in zip(self.dimensions, ends, strict=True)
            if dimension.levels
        )
        y, count = outcome.values[positions], len(outcome.classes)
        return Training(x, y, count, outcome.positive, seed, x.shape[1], categories)

    def with_outcomes(self, values: Floats) -> "Plane":
        return replace(self, outcome=replace(self.outcome, values=values))

    def squared(self) -> "Plane":
        """With each numeric feature replaced by the square of what a model is given."""
        places, dimensions = self.places.copy(), list(self.dimensions)
        for at, one in enumerate(self.dimensions):
            if not one.levels:
                places[:, at] = one.prepared(places[:, at])[:, 0] ** 2
                reach = 1.1 * float(places[:, at].max(initial=0)) or 1.0
                name = one.short_label if one.unit == 1 else f"(z-score of {one.short_label})"
                dimensions[at] = Dimension(name, f"{name}²", (-0.03 * reach, reach))
        return replace(self, dimensions=tuple(dimensions), places=places)


@dataclass(frozen=True, eq=False)
class Drawn:
    """The samples that pictures show, with every feature that can be an axis."""

    names: tuple[str, ...]
    values: Floats  # Transformed but not scaled; a category holds positions in its levels.
    levels: dict[str, tuple[str, ...]]
    outcome: Outcome
    positions: Ints  # In the dataset.
    ids: Ints
    eligible: int
    subjects: Grouping | None
    preparation: Preparation  # With what the kind of measurement brought.

    def axes(self, wanted: tuple[AxisChoice | None, ...]) -> tuple[AxisChoice, ...]:
        """With many features the default is principal components: the two features that best
        part the classes would part them by luck alone.
        """
        usual: list[AxisChoice] = [0, 1] if len(self.names) > _FEW_FEATURES else [*self.names[:2]]
        found: list[AxisChoice] = []
        for at, choice in enumerate(wanted):
            if choice is None or (isinstance(choice, str) and choice not in self.names):
                taken = [*found, *wanted[at + 1 :]]
                choice = next((c for c in [*usual[at:], *usual] if c not in taken), usual[0])
            found.append(choice)
        return tuple(found)

    def closest_to_outcome(self) -> str:
        """The feature that correlates most with a numeric outcome."""
        known = ~np.isnan(self.outcome.values)
        x, y = self.values[known], self.outcome.values[known]
        counts = (~np.isnan(x)).sum(axis=0).clip(1)
        x = np.nan_to_num(x - np.nansum(x, axis=0) / counts)
        strength = np.abs((y - y.mean()) @ x) / np.linalg.norm(x, axis=0).clip(1e-300)
        return self.names[int(strength.argmax())]


def draw_samples(
    dataset: Dataset,
    preparation: Preparation,
    usable: Ints | None,
    seed: int,
    used: tuple[str, ...] = (),
) -> Drawn:
    """At most `MOST_SAMPLES` of the `usable` ones, which are all unless a test set is locked.
    `used` are the features that a selection keeps.
    """
    features, count = dataset.features, len(dataset.rows)
    outcome = dataset.outcome or Outcome("", np.full(count, np.nan))
    usable = np.arange(count) if usable is None else usable
    chosen = usable[_some(outcome.values[usable], bool(outcome.classes), seed)]
    measuring, x = fit_measuring(preparation, features, chosen)
    few = [at for at, levels in sorted(features.levels.items()) if len(levels) <= DRAWABLE // 2]
    values = np.hstack([x, features.values[chosen[:, None], few]]) if few else x
    varying = np.fmax.reduce(values) > np.fmin.reduce(values)
    sources = np.append(measuring.sources, few).astype(int)
    if used and (kept := varying & np.isin(features.named(sources), used)).any():
        varying = kept
    if not varying.any():
        raise InputError("No feature varies between the samples. Choose other features.")
    return Drawn(
        features.named(sources[varying]),
        values if varying.all() else values[:, varying],
        {features.names[at]: features.levels[at] for at in few},
        replace(outcome, values=outcome.values[chosen]),
        chosen,
        dataset.rows[chosen],
        len(usable) if len(chosen) < len(usable) else 0,
        dataset.subjects and dataset.subjects.of(chosen),
        preparation.suited(features),
    )


def _some(y: Floats, of_classes: bool, seed: int) -> Ints:
    """A random sample, topped up so that no rare class is missing from it."""
    order = np.random.default_rng(seed).permutation(len(y))
    groups = (np.nan_to_num(y, nan=-1) + 1 if of_classes else np.isnan(y)).astype(int)[order]
    present = np.flatnonzero(np.bincount(groups))[: MOST_SAMPLES // _LEAST_OF_A_CLASS]
    first = np.concatenate([order[groups == group][:_LEAST_OF_A_CLASS] for group in present])
    rest = order[:MOST_SAMPLES][~np.isin(order[:MOST_SAMPLES], first)]
    return np.sort(np.concatenate([first, rest])[:MOST_SAMPLES])


def plane_of(
    drawn: Drawn,
    axes: tuple[AxisChoice, ...],
    preparation: Preparation,
    components: Components | None,
) -> Plane:
    columns, dimensions, random = [], list[Dimension](), np.random.default_rng(0)
    values: Floats
    for choice in axes:
        if any(choice == earlier.choice for earlier in dimensions):
            # As with a table of one feature: the axis only spreads the points out.
            values = random.uniform(-0.4, 0.4, len(drawn.ids))
            dimension = Dimension(choice, "", (-0.499, 0.499), levels=("",))
        elif isinstance(choice, int):
            assert components
            if choice >= components.count:
                raise InputError(f"These data have no PC{choice + 1}. Choose another axis.")
            values = components.scores[drawn.positions, choice]
            dimension = _numeric(choice, components.label(choice), values, scaled=True)
        elif levels := drawn.levels.get(choice):
            values = drawn.values[:, drawn.names.index(choice)]
            values = values + random.uniform(-0.3, 0.3, len(values))
            dimension = Dimension(choice, choice, (-0.499, len(levels) - 0.501), levels=levels)
        else:
            values = drawn.values[:, drawn.names.index(choice)]
            label = drawn.preparation.axis_label(choice)
            dimension = _numeric(choice, label, values, preparation.scale == "z")
        columns.append(values)
        dimensions.append(dimension)
    places = np.column_stack(columns)
    whole = np.flatnonzero(~np.isnan(places).any(axis=1))
    if not len(whole):
        raise InputError("No sample has a value on both of these axes. Choose another axis.")
    return Plane(
        tuple(dimensions),
        places[whole],
        replace(drawn.outcome, values=drawn.outcome.values[whole]),
        drawn.ids[whole],
        np.zeros(len(whole), bool),
        drawn.eligible,
        len(places) - len(whole),
        drawn.subjects and drawn.subjects.of(whole),
    )


def _numeric(choice: AxisChoice, label: str, values: Floats, scaled: bool) -> Dimension:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    room = 0.08 * (high - low) or 1.0
    dimension = Dimension(choice, label, (low - room, high + room))
    if not scaled:
        return dimension
    centre, unit = float(np.nanmean(values)), float(np.nanstd(values, ddof=1))
    return replace(dimension, centre=centre, unit=unit or 1.0)
