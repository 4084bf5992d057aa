"""What a column's name says about its purpose."""

import re
import unicodedata
from enum import Enum, auto


class Hint(Enum):
    NONE = auto()
    OUTCOME = auto()  # "class", "diagnosis"
    GROUP = auto()  # Often the outcome: "treatment", "tumour type".
    RESPONSE = auto()  # A quantity that is usually predicted.
    COVARIATE = auto()  # Describes a subject and is seldom the outcome.
    SERIES = auto()  # A quantity that may well rise in steps of one.
    REPLICATE = auto()
    ID = auto()
    SUBJECT = auto()
    BATCH = auto()
    PLACE = auto()  # A batch, unless it is all that there is to predict.
    REMARK = auto()
    DATE = auto()


_VOCABULARY = {
    Hint.OUTCOME: "outcome class classes label labels target diagnosis dx truth y response "
    "responder classe klasse clase diagnose diagnostic",
    Hint.GROUP: "group groups grp condition status species phenotype treatment disease type "
    "subtype category genotype state result cancer tumor tumour case arm variety strain tissue "
    "groupe gruppe grupo traitement behandlung tratamiento variete espece",
    Hint.RESPONSE: "yield price sales progression mpg medv ic50 pic50 ec50",
    Hint.COVARIATE: "sex gender age race ethnicity smoker smoking bmi sexe geschlecht sexo male "
    "female",
    Hint.SERIES: "time timepoint day days week weeks month months year years hour hours minute "
    "minutes dose cycle generation visit passage temperature concentration x",
    Hint.REPLICATE: "replicate rep repeat replica replication",
    Hint.ID: "id ids identifier index idx sample specimen name names accession barcode row "
    "rownames record serial obs observation well uuid unnamed order echantillon",
    Hint.SUBJECT: "subject subj patient pat pt donor participant individual person volunteer "
    "animal mouse rat mrn pid eid usubjid proband sujet paciente",
    Hint.BATCH: "batch plate run lane chip slide flowcell lot study operator instrument scanner "
    "charge",
    Hint.PLACE: "site centre center hospital clinic lab laboratory institution",
    Hint.REMARK: "comment comments note notes remark remarks description title",
    Hint.DATE: "date datetime timestamp datum fecha",
}
_HINTS = {word: hint for hint, words in _VOCABULARY.items() for word in words.split()}
_NUMBERING = {"id", "no", "nr", "num", "number", "code", "name", "identifier"}
_COUNTING = {"n", "num", "number", "count", "per", "of"}
_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])\d*|\d+")
# In "tumour site" and "binding site", a site is biology.
_PLACE_OF = {"study", "trial", "clinical", "collection", "recruitment", "recruiting", "sampling",
             "medical", "sequencing", "source", "enrolment", "enrollment", "hospital"}  # fmt: skip


def words(name: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return [word.lower() for word in _WORD.findall(plain.replace("#", " no "))]


def hint_of(name: str) -> Hint:
    """The last word decides, as in "tumour type"; "patient number" is about patients."""
    parts = words(name)
    if len(parts) == 1 and parts[0].endswith("id") and parts[0][:-2] in _HINTS:
        parts = [parts[0][:-2], "id"]
    if len(parts) > 1 and parts[0] == "id":
        parts = [*parts[1:], "id"]
    if not parts or (len(parts) > 1 and _COUNTING.intersection(parts[:-1])):
        return Hint.NONE
    if parts[-1] in _NUMBERING:
        return _numbered(parts)
    hint = _HINTS.get(parts[-1], Hint.NONE)
    if len(parts) == 1:
        return hint
    if hint is Hint.PLACE and parts[-2] not in _PLACE_OF:
        return Hint.NONE
    if hint is Hint.GROUP and _HINTS.get(parts[-2]) in (Hint.COVARIATE, Hint.BATCH):
        return Hint.COVARIATE  # "smoking status", "age group"
    if parts[-1] in ("x", "y", "index", "charge", "order") and parts[-2] not in (
        "row",
        "sample",
        "run",
        "injection",
    ):
        return Hint.NONE  # "centroid y", "mitotic index", "net charge"
    return (
        _HINTS[parts[0]]
        if hint is Hint.NONE
        and _HINTS.get(parts[0]) in (Hint.DATE, Hint.ID)
        and parts[0] in ("date", "unnamed")
        else hint
    )


def _numbered(parts: list[str]) -> Hint:
    of = hint_of(" ".join(parts[:-1])) if len(parts) > 1 else Hint.ID
    if of is not Hint.NONE:
        return of
    # "Cell number" is a count, and "gene name" or "zip code" may be a category.
    return Hint.ID if parts[-1] in ("id", "identifier") else Hint.NONE
