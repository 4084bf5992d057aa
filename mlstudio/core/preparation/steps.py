"""The preparation: its settings, and its steps in the order in which they run."""

from dataclasses import dataclass, fields, replace

import numpy as np

from mlstudio.core.columns import block, each_strip
from mlstudio.core.dataset import Features
from mlstudio.core.measurement import FEWEST_OF_A_MATRIX, Measurement, are_shares
from mlstudio.core.parameters import Choice, Number
from mlstudio.core.preparation import (
    counts,
    detection,
    filters,
    imputation,
    normalising,
    transforms,
)
from mlstudio.core.preparation.step import AUTO, PreparationStep
from mlstudio.core.settings import default_of, of_parameter, parameters_of

_LONGEST_LIST = 500  # Features.


@dataclass(frozen=True)
class Preparation:
    most_missing: int = of_parameter(Number(
        "most_missing", "Drop sparse", default=100, low=0, high=100, whole=True,
        options=(
            (100, "Only if empty"),
            *((share, f"Over {share}% missing") for share in (80, 50, 30, 20, 10)),
            (0, "Any missing"),
        ),
        help="Features that are missing in more than this percentage of the samples are dropped.",
    ))  # fmt: skip
    least_count: int | None = of_parameter(Number(
        "least_count", "Drop low counts", default=None, low=0, high=1e6, whole=True,
        options=(
            (None, "Auto"),
            (0, "Never"),
            *((total, f"Total under {total:,}") for total in (10, 20, 50, 100, 500, 1_000)),
        ),
        help="Features whose counts add up to less are dropped; auto is edgeR’s filter of "
        "counts.",
    ))  # fmt: skip
    transform: str = of_parameter(Choice(
        "transform", "Transform", default=AUTO,
        options=tuple((key, each.title) for key, each in transforms.TRANSFORMS.items()),
        help="A logarithm keeps a few large values from dominating; counts per million (CPM) "
        "also evens out sequencing depth. Auto follows what was measured, and brings the usual "
        "filter and normalisation with it.",
    ))  # fmt: skip
    normalise: str = of_parameter(Choice(
        "normalise", "Normalise", default=AUTO,
        options=(
            (AUTO, "Auto"),
            ("none", "None"),
            ("tmm", "TMM"),
            ("quotient", "Quotients"),
            ("reference", "Reference genes"),
            ("median", "Same median"),
            ("quantile", "Same quantiles"),
        ),
        help="Removes differences in overall level between samples, such as loading or dilution.",
    ))  # fmt: skip
    impute: str = of_parameter(Choice(
        "impute", "Fill gaps", default=AUTO,
        options=(
            (AUTO, "Auto"),
            ("median", "Median"),
            ("half-minimum", "Half the minimum"),
            ("neighbours", "Nearest samples"),
        ),
        help="Half the minimum suits values that are missing because they were too low to detect. "
        "Auto takes it for intensities whose gaps lie in the faint features, or else the median.",
    ))  # fmt: skip
    scale: str = of_parameter(Choice(
        "scale", "Scale", default="z",
        options=(("z", "z-scores"), ("pareto", "Pareto"), ("none", "None")),
        help="z-scores give every feature the same weight, whatever its unit. Pareto scaling "
        "leaves more to those that vary more.",
    ))  # fmt: skip
    undetected: str = of_parameter(Choice(
        "undetected", "Not detected", default="low",
        options=(("low", "Below all others"), ("missing", "Missing")),
        help="What a cell such as “<LOD” or “Undetermined”, or a zero intensity, is taken for.",
    ))  # fmt: skip
    least_valid: int = of_parameter(Number(
        "least_valid", "Least valid", default=0, low=0, high=1e6, whole=True,
        options=((0, "Any"), *((count, f"{count} in some class") for count in (2, 3, 4, 5, 10))),
        help="A feature is kept if it was detected in this many samples of at least one class.",
    ))  # fmt: skip
    most_qc_variation: int = of_parameter(Number(
        "most_qc_variation", "Drop unsteady", default=0, low=0, high=1000, whole=True,
        options=((0, "Never"), *((cv, f"QC varies over {cv}%") for cv in (30, 25, 20, 15))),
        help="Features are dropped whose coefficient of variation in the QC injections is over "
        "this percentage; 0 drops none.",
    ))  # fmt: skip

    def suited(self, features: Features) -> "Preparation":
        """With the transform and normalisation that auto comes to. It cannot be fitted again.

        One who names a transform gets that alone.
        """
        transform, normalise = _usual(features) if self.transform == AUTO else (self.transform, "")
        if self.normalise != AUTO:
            normalise = self.normalise
        if normalise == "tmm" and self.transform == AUTO:
            transform = "log2-cpm"
        return replace(self, transform=transform, normalise=normalise or "none")

    @property
    def may_use_references(self) -> bool:
        return self.normalise == "reference" or self.normalise == self.transform == AUTO

    @property
    def logged(self) -> bool:
        return transforms.TRANSFORMS[self.transform].logged

    @property
    def per_million(self) -> bool:
        return transforms.TRANSFORMS[self.transform].per_million

    @property
    def unit(self) -> str:
        is_delta = (self.transform, self.normalise) == ("none", "reference")
        return "Δ to reference" if is_delta else transforms.TRANSFORMS[self.transform].unit

    def axis_label(self, name: str) -> str:
        return f"{name} ({self.unit})" if self.unit else name

    def before_filling(self) -> "Preparation":
        """Without the settings of the later steps, so that changing those redoes nothing."""
        later = {step.setting for step in FINISHING}
        return replace(self, **{f.name: default_of(f) for f in fields(self) if f.name in later})


AS_THEY_ARE = Preparation(transform="none", normalise="none")


def _usual(features: Features) -> tuple[str, str]:
    """The transform and the normalisation of each kind of measurement."""
    measured, numeric = features.measured, features.numeric
    # A list of genes may all rise together, and normalising it by itself would erase that.
    is_list = len(numeric) < min(features.unchosen, _LONGEST_LIST)
    is_matrix = len(numeric) >= FEWEST_OF_A_MATRIX and not is_list
    if measured == Measurement.COUNTS:
        return ("log2-cpm", "tmm") if is_matrix else ("log2", "none")
    if measured == Measurement.INTENSITIES:
        return "log2", "quotient" if is_matrix else "none"
    if measured == Measurement.CT:
        genes = len(numeric) - len(features.exempt)
        is_panel = genes >= normalising.FEWEST_GENES and not is_list
        return "none", "reference" if is_panel or 0 < len(features.references) < genes else "none"
    is_shared_out = measured == Measurement.PROPORTIONS and is_matrix
    if is_shared_out and are_shares(block(features.values[:3], None, numeric)):
        return "log2", "none"
    return "none", "none"


_TRANSFORMS_OF: dict[str, tuple[str, ...]] = {
    Measurement.COUNTS: ("log2-cpm", "cpm", "log2", "clr"),
    Measurement.INTENSITIES: ("log2", "glog2", "clr"),
    Measurement.PROPORTIONS: ("log2", "clr"),
    Measurement.PLAIN: ("log2", "glog2"),
}


def _transforms(features: Features) -> tuple[str, ...]:
    return _TRANSFORMS_OF.get(features.measured, ())


def _normalisations(features: Features) -> tuple[str, ...]:
    if features.measured in (Measurement.PLAIN, Measurement.CALLS):
        return ()
    if features.measured == Measurement.CT:
        return "reference", "median", "quantile"
    return "tmm" if _are_counts(features) else "quotient", "median", "quantile"


def _has_undetected(features: Features) -> bool:
    return features.has_undetected


def _are_counts(features: Features) -> bool:
    return features.measured == Measurement.COUNTS


def _has_gaps(features: Features) -> bool:
    return any(each_strip(lambda part: np.isnan(features.values[:, part]).any(), features.values))


def _may_be_invalid(features: Features) -> bool:
    if features.measured == Measurement.INTENSITIES:
        return not (features.values != 0).all() or _has_gaps(features)
    return features.measured == Measurement.LOGS and _has_gaps(features)


# Tests, box plots and heat maps see the values after these, with their gaps.
MEASURING: tuple[PreparationStep, ...] = (
    PreparationStep("transform", transforms.refuse_negatives),
    PreparationStep("most_missing", filters.drop_sparse, _has_gaps, sees_dropped=True),
    PreparationStep("least_valid", filters.drop_seldom_valid, _may_be_invalid, sees_dropped=True),
    PreparationStep(
        "most_qc_variation",
        filters.drop_unsteady,
        lambda its: its.qc is not None,
        sees_dropped=True,
    ),
    PreparationStep("least_count", counts.drop_low, _are_counts, sees_dropped=True),
    PreparationStep(
        "undetected", imputation.undetected_as_zero, _has_undetected, sees_dropped=True
    ),
    # TMM is of the features that pass the filter.
    PreparationStep(
        "transform", counts.per_million, sees_dropped=lambda its: its.normalise != "tmm"
    ),
    PreparationStep("normalise", normalising.before_logarithm),
    PreparationStep("normalise", detection.common_limit),
    PreparationStep("undetected", imputation.undetected_beyond),
    PreparationStep("transform", transforms.logarithm, _transforms),
    PreparationStep("transform", counts.logarithm),
    PreparationStep("normalise", normalising.after_logarithm, _normalisations),
    PreparationStep("transform", transforms.centred_log_ratios),
)
# Models, components and clusters need these too.
FINISHING: tuple[PreparationStep, ...] = (
    PreparationStep("", filters.drop_constant),
    PreparationStep("impute", imputation.fill_gaps, _has_gaps),
    PreparationStep("scale", transforms.scale, lambda its: bool(len(its.numeric))),
)
PARAMETERS = parameters_of(Preparation)
