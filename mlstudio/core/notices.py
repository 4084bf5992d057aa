"""Every kind of notice, with all that the window, the commands and the report make of it."""

from dataclasses import dataclass
from enum import Enum, IntEnum, StrEnum, unique


class Severity(IntEnum):
    NOTE = 0  # Something was done or found.
    SHAPES = 1  # It bears on how a score is to be read.
    DOUBT = 2  # It calls for a decision, and is shown as a caution.
    SPOILS = 3  # No verdict may stand without it.


@unique
class Action(Enum):
    """What can be done about a notice or an error, by the words on its button."""

    # On how the file is read.
    CORRECT_LAYOUT = "Correct the layout…"
    TURN_BACK = "Turn it back"
    READ_AS_NUMBERS = "Read as numbers"
    KEEP_VALUE = "It is a real value"
    KEEP_CLASS = "It is a class"
    KEEP_EMPTY = "Leave them empty"
    KEEP_APART = "Keep them apart"
    TAKE_AS_MISSING = "It means missing"
    SEE_MATCHES = "See who matched…"
    ADD_SHEET = "Add a sample sheet…"
    NAME_GROUPS = "Name the groups…"
    CHANGE_GROUPS = "Change the groups…"
    ADD_CLASS = "Add a class…"
    RENAME_CLASSES = "Rename…"
    USE_SEQUENCES = "Make features of them"
    SKIP_FOLDING = "Open without folding"
    SKIP_SEQUENCES = "Open without the sequences"
    NAME_FEATURES = "Name the features…"
    SHOW_TABLE = "Show the table"
    # On roles and preparation.
    USE_AS_FEATURE = "Use as a feature"
    USE_ANYWAY = "Use it anyway"
    KEEP_CONTROLS = "They are samples"
    IN_ADVANCE = "They were chosen in advance"
    NO_SUBJECTS = "Treat as independent"
    NO_BATCHES = "Not a batch"
    LEAVE_VALUES = "Use the raw values"
    CHECK_SAMPLES = "Check the samples"
    LEAVE_LOADING = "Keep the difference"
    # On the evaluation.
    OPEN_TEST = "Open the test set"
    LEAVE_BATCH_OUT = "Leave one batch out"
    BALANCE = "Balance the threshold"


@dataclass(frozen=True)
class About:
    key: str  # Scripts match on it.
    severity: Severity = Severity.NOTE
    actions: tuple[Action, ...] = ()
    hint: str = ""  # The option that does the same on the command line.
    verdict: str = ""  # Of a kind that spoils: what stands in place of the verdict.
    # For a paper, so without advice.
    admission: str = ""  # Of a kind that spoils: what happened.
    left_out: str = ""  # Why its columns are no features.
    # Of a guard.
    naive: str = ""  # The title of the score without it.
    overruled: str = ""  # That it was switched off, with {} for its columns.


class NoticeKind(StrEnum):
    """Of several that spoil a score, the first gives the verdict."""

    about: About

    def __new__(cls, about: About) -> "NoticeKind":
        kind = str.__new__(cls, about.key)
        kind._value_, kind.about = about.key, about
        return kind

    # Reading a file.
    FORMAT = About("format")
    LAYOUT = About("layout", actions=(Action.CORRECT_LAYOUT,))
    TURNED = About(
        "turned", actions=(Action.TURN_BACK, Action.CORRECT_LAYOUT, Action.NAME_FEATURES)
    )
    MAY_BE_TURNED = About("may-be-turned", Severity.DOUBT)
    SHAPE = About("shape", actions=(Action.CORRECT_LAYOUT,))
    OTHER_SHAPE = About("other-shape", Severity.DOUBT)
    FAR_SAMPLE = About("far-sample", Severity.DOUBT)
    WORDY_ROW = About("wordy-row", Severity.DOUBT, (Action.CORRECT_LAYOUT,))
    TABLES = About("tables", Severity.DOUBT, (Action.CORRECT_LAYOUT,), hint="--table")
    ONE_SAMPLE = About("one-sample", Severity.DOUBT)
    SHORT_FILES = About("short-files", Severity.DOUBT)
    ENCODING = About("encoding", actions=(Action.CORRECT_LAYOUT,), hint="--encoding")
    SHEET_ENCODING = About("sheet-encoding")
    SHORT_ROWS = About("short-rows", Severity.DOUBT, (Action.CORRECT_LAYOUT,))
    REPEATED_NAMES = About("repeated-names")
    FLAGGED = About("flagged")
    GENE_DATES = About("gene-dates")
    INFINITE = About("infinite")
    DATES = About("dates")
    SERIAL_DATES = About("serial-dates", actions=(Action.READ_AS_NUMBERS,))
    MIXED_COLUMN = About("mixed-column", Severity.DOUBT, (Action.READ_AS_NUMBERS,))
    UNREADABLE_CELLS = About("unreadable-cells", Severity.DOUBT, (Action.SHOW_TABLE,))
    CELLS = About("cells")
    MISSING_CODE = About("missing-code", actions=(Action.KEEP_VALUE,))
    MISSING_WORD = About("missing-word", actions=(Action.KEEP_CLASS,))
    CLASS_WORD = About("class-word", actions=(Action.TAKE_AS_MISSING,))
    MERGED_CELLS = About("merged-cells", actions=(Action.KEEP_EMPTY,))
    LABELS = About("labels", actions=(Action.KEEP_APART,))
    JOIN = About("join", actions=(Action.SEE_MATCHES,))
    JOIN_INCOMPLETE = About("join-incomplete", Severity.DOUBT, (Action.SEE_MATCHES,))
    GROUPS = About("groups", actions=(Action.CHANGE_GROUPS,))
    NO_GROUPS = About("no-groups", Severity.DOUBT, (Action.ADD_SHEET, Action.NAME_GROUPS))

    # Work on the table.
    RULE = About("rule")
    RULE_LAPSED = About("rule-lapsed", Severity.DOUBT)
    SUSPECT = About("suspect", actions=(Action.SHOW_TABLE,))
    OUTSIDE_SUBGROUP = About("outside-subgroup", Severity.DOUBT)
    # Sequences.
    ONE_CLASS = About(
        "one-class", actions=(Action.ADD_CLASS, Action.NAME_GROUPS), hint="--negatives"
    )
    SEQUENCE_CLASSES = About("sequence-classes", actions=(Action.RENAME_CLASSES,))
    SEQUENCE_COLUMN = About("sequence-column", actions=(Action.USE_SEQUENCES,))
    NO_SEQUENCE = About("no-sequence")
    NOT_FOLDED = About("not-folded")
    SHARED_SEQUENCES = About("shared-sequences")
    ALIGNED = About("aligned")
    AMBIGUOUS_LETTERS = About("ambiguous-letters")

    # The study, and its guards.
    POSITIVE = About("positive")
    SET_ASIDE = About(
        "set-aside", actions=(Action.USE_AS_FEATURE,), left_out="for describing the samples"
    )
    IDENTIFIER = About(
        "identifier",
        actions=(Action.USE_AS_FEATURE,),
        left_out="for only identifying the samples",
        naive="With the ID",
        overruled="{} served as a feature, although it only identifies the samples.",
    )
    OUTCOME_LEAK = About(
        "outcome-leak",
        Severity.DOUBT,
        (Action.USE_ANYWAY,),
        left_out="for giving the outcome away",
        naive="With the give-away",
        overruled="{} served as a feature, although it gives the outcome away.",
    )
    SUBJECTS = About(
        "subjects",
        Severity.SHAPES,
        (Action.NO_SUBJECTS,),
        naive="Subjects ignored",
        overruled="Samples were treated as independent, although {} suggested that some are not.",
    )
    BATCH = About(
        "batch",
        Severity.SHAPES,
        (Action.NO_BATCHES, Action.LEAVE_BATCH_OUT),
        naive="Batches ignored",
        overruled="{} was not treated as a batch, although it looked like one.",
    )
    DESIGN = About("design", Severity.DOUBT)
    FOLLOW_UP = About("follow-up", left_out="for being known only later")
    NO_FOLLOW_UP = About("no-follow-up", Severity.DOUBT)
    CONTROLS = About("controls", actions=(Action.KEEP_CONTROLS,), hint="--keep-controls")
    GUARD_OFF = About("guard-off")
    NOT_CONVERGED = About(
        "not-converged",
        Severity.SPOILS,
        verdict="No result: the fit did not converge.",
        admission="Some fits did not converge, so the scores are not valid.",
    )
    CIRCULAR = About(
        "circular",
        Severity.SPOILS,
        verdict="Circular: the outcome was made from these features, so this is no finding.",
        admission="The outcome was derived from the same features that predict it, so the scores "
        "and p values are circular.",
    )

    TIED_BY_FORMULA = About(
        "tied-by-formula",
        Severity.SPOILS,
        verdict="Circular: a formula ties a feature to the outcome, so this is no finding.",
        admission="A feature and the outcome were calculated one from the other, or from the same "
        "column, so the scores and p values are circular.",
    )
    # Preparation.
    PREPARED = About("prepared", actions=(Action.LEAVE_VALUES,), hint="--transform none")
    LOADING = About("loading", actions=(Action.LEAVE_LOADING,), hint="--normalise none")
    FAILED_SAMPLES = About("failed-samples", Severity.DOUBT, (Action.CHECK_SAMPLES,))
    RAW_CYCLES = About("raw-cycles", Severity.DOUBT, hint="--derive")
    DEPTH = About("depth")
    UNDETECTED = About("undetected")
    FILTERED = About("filtered")
    ZEROS = About("zeros")
    SPARSE_MEDIANS = About("sparse-medians")
    CONSTANT = About("constant")
    IMPUTED = About("imputed")

    # Clusters, rankings and pictures.
    COLLAPSED_CLUSTER = About("collapsed-cluster")
    DISCONNECTED = About("disconnected")
    EMPTY_CLUSTER = About("empty-cluster")
    INVERSIONS = About("inversions")
    TIED_MERGES = About("tied-merges")
    SAMPLED = About("sampled")
    RANKED_HEAT_MAP = About("ranked-heat-map")
    BATCHES_REMOVED = About("batches-removed")
    UNTESTED = About("untested")
    OPTIMISTIC = About("optimistic")
    SHORTLIST = About("shortlist")
    PROBLEM = About("problem", Severity.DOUBT)

    # Evaluation.
    FOLDS = About("folds")
    RARE_CLASS = About("rare-class")
    ABSENT_CLASS = About("absent-class")
    IMBALANCE = About("imbalance", Severity.SHAPES)
    MISSING = About("missing")
    MARKER_DIRECTION = About("marker-direction")
    NOT_PROPORTIONAL = About("not-proportional", Severity.SHAPES)
    SEPARATION = About("separation")
    UNSEEN_CATEGORY = About("unseen-category")
    THRESHOLD = About("threshold")
    MISSES_A_CLASS = About("misses-a-class", actions=(Action.BALANCE,), hint="--threshold balanced")
    SELECTION = About("selection", naive="Features selected once")
    TRIED_MANY = About("tried-many")
    TEST_FILE = About("test-file")
    TEST_LOCKED = About("test-locked", Severity.SHAPES, (Action.OPEN_TEST,))
    PICKED_BY_EYE = About(
        "picked-by-eye",
        Severity.SPOILS,
        (Action.IN_ADVANCE,),
        hint="--chosen-in-advance",
        verdict="Too optimistic: the features were picked after seeing the outcome.",
        admission="The features were picked after seeing the outcomes of all samples, so the "
        "scores are optimistic.",
    )
    TEST_REPEATS = About(
        "test-repeats",
        Severity.SPOILS,
        verdict="No independent test: these are the samples that it learnt from.",
        admission="The test samples repeat the training samples, so the test is not independent.",
    )
    TEST_SEEN = About(
        "test-seen",
        Severity.SPOILS,
        verdict="No independent test: the model was changed after the test set was seen.",
        admission="The model or the data were changed after the test set had been seen, so the "
        "test is not independent.",
    )

    # New samples.
    RENAMED = About("renamed")
    NOT_SCORED = About("not-scored")
    OTHER_SCALE = About("other-scale", Severity.DOUBT)
    OTHER_RUN = About("other-run", Severity.DOUBT)
    OTHER_UNITS = About("other-units", Severity.DOUBT)
    UNLIKE_TRAINING = About("unlike-training", Severity.DOUBT)
    SEEN_IN_TRAINING = About("seen-in-training", Severity.DOUBT)

    # Opening a project.
    SAVED_GUESS = About("saved-guess")
    RESULTS_DIFFER = About("results-differ")
    RANKING_CORRECTED = About("ranking-corrected")
