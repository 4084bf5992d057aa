"""What names say: of columns, of rows that describe samples, of classes and of files."""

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
    "responder classe klasse clase diagnose diagnostic survived death died dead deceased "
    "relapse relapsed recurrence malignant",
    Hint.GROUP: "group groups grp condition status species phenotype treatment disease type "
    "subtype genotype state result cancer tumor tumour case arm variety strain tissue "
    "groupe gruppe grupo traitement behandlung tratamiento variete espece",
    Hint.RESPONSE: "yield progression ic50 pic50 ec50",
    Hint.COVARIATE: "sex gender age race ethnicity smoker smoking bmi sexe geschlecht sexo male "
    "female",
    Hint.SERIES: "time timepoint day days week weeks month months year years hour hours minute "
    "minutes dose cycle generation visit passage temperature concentration",
    Hint.REPLICATE: "replicate rep repeat replica replication",
    Hint.ID: "id ids identifier index idx sample specimen name names accession barcode row "
    "rownames record serial obs observation well uuid unnamed echantillon",
    Hint.SUBJECT: "subject subj patient donor participant individual person volunteer "
    "animal mouse rat mrn pid eid usubjid proband sujet paciente subjid ptid patid patno patnr",
    Hint.BATCH: "batch plate run lane chip slide flowcell lot study operator instrument scanner "
    "sequencer technician sentrix plex kit rack tray prep",
    Hint.PLACE: "site centre center hospital clinic lab laboratory institution experiment cohort "
    "inst machine platform dataset array gel pool session wave round block",
    Hint.REMARK: "comment comments note notes remark remarks description title",
    Hint.DATE: "date datetime timestamp datum fecha",
}
_HINTS = {word: hint for hint, words in _VOCABULARY.items() for word in words.split()}
_NUMBERING = {"id", "no", "nr", "num", "number", "code", "name", "identifier", "barcode", "tag"}
_LISTING = {"case", "entry", "key", "order", "ref", "seq", "tube", "chart"}
_LINKING = {"in", "with", "to", "at", "on", "by", "since"}
_BOOKKEEPING = (Hint.ID, Hint.SUBJECT, Hint.BATCH, Hint.REPLICATE, Hint.DATE)
_COUNTING = {"n", "num", "number", "count", "per", "of"}
# In "distance run" and "weight plate", the last word only says what was measured.
_MEASURES = {"distance", "length", "duration", "speed", "weight", "height", "width", "area",
             "total", "mean", "max", "km", "miles", "metres", "meters", "laps", "minutes", "hours",
             "time"}  # fmt: skip
_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])\d*|\d+")
_PERSONAL = re.compile(r"(?i)(study|lab|hospital|clinic)[ _.]?(id|no\.?|nr\.?|num|number|#)")
_PROCESSING = {"run", "batch", "scan", "processing", "sequencing", "extraction", "assay",
               "acquisition", "analysis", "measurement", "prep", "experiment"}  # fmt: skip
# In "tumour site" and "binding site", a site is biology.
_PLACE_OF = {"study", "trial", "clinical", "collection", "recruitment", "recruiting", "sampling",
             "medical", "sequencing", "source", "enrolment", "enrollment", "hospital"}  # fmt: skip

# These may as well name a class, a measurement or a fact about a feature, such as its taxonomy.
_EQUIVOCAL = "y truth result state arm case cancer tumor tumour species espece strain variety "
_EQUIVOCAL += "variete tissue responder survived death died dead deceased relapsed malignant"


def _any_word(*hints: Hint) -> str:
    unsure = _EQUIVOCAL.split()
    return "|".join(word for word, hint in _HINTS.items() if hint in hints and word not in unsure)


# Whole names, for telling the layout before there are any columns to look at.
LABEL_NAME = re.compile(
    rf"(?i)#class(?::.*)?|(?:(?:{_any_word(Hint.OUTCOME, Hint.GROUP)})s?|category|factor"
    r"|sample[ _.]?type)[ _.]?\d?"
)
FACT_NAME = re.compile(r"(?i)batch|subject|patient|donor|pair|sex|gender|age|time|dose|replicate")
_SUFFIX = r"(?:[ _.-]?(?:ids?|names?|no\.?|number|code))?"
SAMPLE_NAME = re.compile(
    r"(?i)#?(?:samples?|patients?|subjects?|participant|donor|animal|mouse|plant|individual"
    rf"|specimen|cell(?:[ _.]?line)?|barcode|well|plot|site|strain|isolate|case|run){_SUFFIX}"
)
FEATURE_NAME = re.compile(
    r"(?i)#? ?(?:id_ref|(?:ens(?:embl)?|entrez|hgnc|mgi)[ _.]?(?:gene|transcript)?(?:_symbol)?"
    r"|(?:hugo_|gene[ _.]?)?symbol|genes?(?:[ _.](?:accession|description))?|probe[ _.]?set"
    r"|probe(?=[ _.]?(?:id|name))|transcripts?|(?:target|tracking)(?=_id)|proteins?(?:[ _.]group)?"
    r"|peptides?|metabolites?|compounds?|lipids?|analytes?|features?|otu|asv|tax(?:on|a)|clade"
    rf"|peak(?: ?#)?|mi?r(?:na)?|cpg|uniprot){_SUFFIX}"
)
# Columns of a long table: what was measured, in which sample, and where a repeat was made.
ANALYTE_NAME = re.compile(
    r"(?i)(?:pg\.|eg\.)?(?:analyte|assay|target|detector|primers?|(?:bio)?marker|cytokine|antigen"
    r"|variable|param(?:eter|cd)?|lbtest(?:cd)?|measure|trait|feature|gene|(?:gene.?)?symbol"
    r"|transcript|mirna|protein(?:.?(?:group|accession))?|peptide"
    r"|(?:peptide.?)?(?:modified.?)?sequence|metabolite|compound|molecule|lipid|component|otu|asv|taxon|taxa|genus)s?"
    rf"{_SUFFIX}"
)
RUN_NAME = re.compile(
    rf"(?i)(?:r\.)?(?:sample|specimen|(?:raw.?|.*data.?)?file|run|replicate(?=$|.?name)){_SUFFIX}"
)
TECHNICAL_NAME = re.compile(
    r"(?i).*(?:\bwell|\bpos(?:ition)?\b|location|tech|\bt.?rep\b|fragment|charge|transition|precursor|isotope"
    r"|uniprot|olink.?id|panel|amp.status|\bqc|warning|flag|outlier|omit).*|"
    r"(?:f|fg|eg|pep)\..*|row|col(?:umn)?|index|id\d|no\.?|#"
)
CHECK_NAME = re.compile(
    r"(?i)\bqc.?(warning|flag|status)|amp.status|^(well(.?pos\w*)?|omit|blank|duplicate)$"
)
WELL_KIND = re.compile(  # What an instrument notes of a well or an image.
    r"(?i)(unkn(own)?|sample|spl|ntc|std|standard|cal\w*|(\w*|zero )(blk|blank)|zero sample|\w*qc.*"
    r"|(neg|pos)\w* ?(ctrl|control)|ok|check|.*\.(tiff?|png|jpe?g|czi|nd2|raw|mzml))(.?\d+)?"
)
LIMIT_NAME = re.compile(  # Of a row of numbers that describe each assay. Also for polars.
    r"(?i)^((max |plate |assay )?(?-i:[LU]?L[Oo][DQ])( .*)?|.*\blimit\b.*|missing (data )?freq.*"
    r"|wave(length|number)s?( ?[(\[].*)?)$"
)
SPECTRAL_NAME = re.compile(r"(?i)wave.?(length|number)|raman|(chemical.)?shift|ppm|nm\b|cm.?-1")
AXIS_NAME = re.compile(  # Of a column along which curves run, with or without its unit.
    rf"(?i)({SPECTRAL_NAME.pattern[4:]}|(elapsed.)?time(.?point)?|t|cycle|frame|sec(ond)?|min(ute)?"
    r"|hour|day|week)s?([\W_](\D|-1)*)?"
)
CONTROL_NAME = re.compile(
    r"(?i)(?:.*[ _.])?(?:controls?|ctrl|ctl|wt|wild.?type|untreated|vehicle|dmso|mock|sham|placebo"
    r"|saline|healthy|group.?[a1])(?:[ _.].*)?"
)
# Of sheets, and titles of tables.
RESULTS_NAME = re.compile(r"(?i)(?<![a-z] )\bresults?\b")
RAW_NAME = re.compile(r"(?i)amplification|melt|multicomponent|set.?up|\braw (data|spectra)|trace")
ID_NAME = re.compile(r"(?i)(?:.*[ _.])?(?:id|name|no\.?|nr\.?|number|code|index)")
SURE_ID_NAME = re.compile(rf"(?i:(?:.*[ _.])?id|{SAMPLE_NAME.pattern.removeprefix('(?i)')})")
DATE_NAME = re.compile(
    r"(?i)(?<![a-z])(date|datum|fecha|dob|day|tag|zeit|time|when|born|birth|visit)|(?-i:Date)|日"
    r"|(collect|sampl|harvest|record|measur|enroll|admitt|diagnos|creat|receiv|observ)ed"
)
TAG_NAME = re.compile(r"(?i)barcode|index|primer|adapt[eo]r|umi\b|probe")
# Columns of a few values that are findings, however much they act like a batch.
BIOLOGY = {"stage", "grade", "score", "severity", "level", "dose", "concentration", "temperature",
            "histology", "mutation", "cluster", "diet", "breed", "region", "organ"}  # fmt: skip
ANSWERS = {"yes", "no", "true", "false", "pos", "neg", "positive", "negative", "+", "-", "mut",
           "wt", "mutant", "mutated", "wildtype", "present", "absent", "high", "low",
           "none", "mild", "moderate", "severe"}  # fmt: skip
SEXES = {"m", "f", "w", "male", "female", "man", "woman", "men", "women"}
AGE_AND_SEX = {"age", "sex", "gender", "alter", "edad", "sexe", "sexo", "geschlecht"}
# What holds samples together. Of UNITS, those of two classes may only share a number.
MATCHED = {"pair", "match", "matched", "twin", "twins", "sibship", "family", "litter", "dam",
           "stratum", "block"}  # fmt: skip
UNITS = {"cage", "tank", "pen", "aquarium", "hive", "nest", "household", "dish", "flask", "well",
         "pot", "plot", "coverslip", "experiment", "exp", "replicate", "rep", "biorep"}  # fmt: skip
EVENTS = {"event", "death", "dead", "died", "deceased", "vital", "censor", "censored", "cens",
          "relapse", "relapsed", "recurrence", "progression", "metastasis", "fustat"}  # fmt: skip
DURATIONS = {"time", "duration", "day", "days", "week", "weeks", "month", "months", "year",
             "years", "yrs", "mo", "t"}  # fmt: skip
_ENDPOINTS = {"os", "pfs", "dfs", "rfs", "dss", "efs", "dmfs", "pfi", "dfi", "ttp", "tte", "fu"}
_FOLLOWED = {"survival", "surv", "survtime", "futime", "followup", "follow"}
POOL = re.compile(r"(?i)(?<![a-z])(?:[pt]?qc|pool(?:ed)?(?:qc)?|quality[ _]control)s?(?![a-z])")
BLANK = re.compile(r"(?i)(?<![a-z])(?:blanks?|ntc)(?![a-z])")

# Names of classes.
NEGATIVE_WORDS = (
    "0 no n non not false neg negative control controls ctrl ctl con healthy hc normal benign "
    "good wt wild wildtype untreated vehicle veh dmso mock sham placebo baseline before pre alive "
    "live living censored chow standard regular watered irrigated ambient normoxia lean naive "
    "parental scr scramble scrambled nt empty uninjected unstimulated saline pbs reference "
    "absent none low unaffected nonresponder temoin kontrolle gesund qc blank unknown other"
)
POSITIVE_WORDS = (
    "yes y true pos positive case cases disease diseased sick ill patient tumor tumour cancer "
    "malignant poor bad dead died treated mutant mut ko after post present high affected infected "
    "responder relapse deceased die event"
)
NEGATIVE_FILE = re.compile(
    r"(?i)(?<![a-z])(neg|pseudo|decoy|shuffl|random|background|fake|false|non|not(?![a-z]))"
)
POSITIVE_FILE = re.compile(r"(?i)(?<![a-z])(pos(itives?)?|real|true)(?![a-z])")


def words(name: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return [word.lower() for word in _WORD.findall(plain.replace("#", " no "))]


def may_be_numbering(name: str) -> bool:
    """Words like "code", "no" and "case" name an ID only where the values are many."""
    parts = words(name)
    if len(parts) == 1:
        return parts[0] in _NUMBERING | _LISTING
    if not parts or parts[-1] not in _NUMBERING:
        return False
    # "Cell number" is a count.
    is_count = parts[-1] in ("no", "num", "number") and parts[-2] not in _LISTING
    return not is_count or hint_of(name) is not Hint.NONE


def may_be_personal(name: str) -> bool:
    """A "study ID" or "hospital number" that few samples share is the subject's, not a batch's."""
    return bool(_PERSONAL.fullmatch(name))


def is_called_id(name: str) -> bool:
    """As against "ear row" or "blood sample", which may well be measurements."""
    parts = words(name)
    return len(parts) == 1 or "id" in parts or _HINTS.get(parts[0]) is Hint.ID


def head_word(name: str) -> str:
    """What a column is of: “cage” in “home cage no.”."""
    parts = [word.rstrip("0123456789") for word in words(name) if word not in _NUMBERING]
    if not parts or _COUNTING.intersection(parts[:-1]) or _LINKING.intersection(parts[1:-1]):
        return ""
    return re.sub(r"(?<=...)(id|no)$", "", parts[-1])


def is_run_order(parts: list[str]) -> bool:
    is_of_runs = bool({"injection", "inj", "run", "acquisition", "analysis"} & set(parts[:-1]))
    is_order = is_of_runs and parts[-1] in ("order", "sequence", "seq", "index", *_NUMBERING)
    return is_order or "".join(parts) in ("order", "injection", "runorder", "injectionorder")


def is_duration(name: str) -> bool:
    return bool(parts := set(words(name))) and parts <= DURATIONS | {"in"}


def is_follow_up(name: str) -> bool:
    parts = set(words(name))
    if parts & DURATIONS and parts & (_ENDPOINTS | EVENTS):
        return True
    if parts & _FOLLOWED:  # But not "survival score".
        return bool(parts & DURATIONS) or parts <= {*_FOLLOWED, "up", "overall"}
    return len(parts) == 1 and parts <= _ENDPOINTS - {"fu", "ttp"}


def hint_of(name: str) -> Hint:
    """The last word decides, as in "tumour type"; "patient number" is about patients."""
    parts = words(name)
    joined = re.fullmatch(r"(.+?)(id|name|num|no|nr)", parts[0]) if len(parts) == 1 else None
    if joined and joined[1] in _HINTS:
        parts = list(joined.groups())
    if any(word.startswith("batch") for word in parts) or parts[:2] == ["flow", "cell"]:
        return Hint.NONE if "size" in parts else Hint.BATCH
    if len(parts) < 2:
        return _HINTS.get("".join(parts), Hint.NONE)
    if parts[0] in ("id", "date", "unnamed"):
        parts = [*parts[1:], parts[0]]
    if _COUNTING.intersection(parts[:-1]) and parts[-1] != "date":
        return Hint.NONE
    if parts[-1] in _NUMBERING:
        if parts[:-1] == ["case"]:
            return Hint.SUBJECT
        # "Cell number" is a count, and "zip code" may be a category.
        of = hint_of(" ".join(parts[:-1]))
        return Hint.ID if of is Hint.NONE and parts[-1] in ("id", "identifier") else of
    hint = _of_last_words(*parts[-2:])
    # "Contact with animal" names no animal, but "response to treatment" is still an outcome.
    is_phrase = _LINKING.intersection(parts[1:-1]) and hint in _BOOKKEEPING
    return Hint.NONE if is_phrase else hint


def _of_last_words(before: str, last: str) -> Hint:
    hint = _HINTS.get(last, Hint.NONE)
    if last in ("date", "day") and before in _PROCESSING:
        return Hint.BATCH
    if hint is Hint.PLACE and before not in _PLACE_OF:
        return Hint.NONE
    if hint is Hint.GROUP and (
        before == "blood" or _HINTS.get(before) in (Hint.COVARIATE, Hint.BATCH)
    ):
        return Hint.COVARIATE  # "smoking status", "age group"
    if last == "repeat" or (hint is Hint.BATCH and before in _MEASURES):
        return Hint.NONE  # "CAG repeat"
    if last in ("y", "index") and _HINTS.get(before) is not Hint.ID:
        return Hint.NONE  # "centroid y", "mitotic index"
    return hint
