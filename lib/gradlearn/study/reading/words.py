"""What a single cell or heading says: a gap, a number, or the name of a column of ids."""

import re
from collections.abc import Collection
from unicodedata import normalize

MISSING = re.compile(
    r"|n/?a|n\.a\.?|#n/?a!?|<na>|nan|null|none|[.?]|not (available|applicable|reported)"
    r"|\[[a-z ]{4,}\]|'?[-–—]+",  # [Not Evaluated] and '--, as TCGA and the GDC write
    re.IGNORECASE,
)
UNKNOWN = re.compile(
    r"unknown|missing|n\.d\.?|not (known|done|determined|evaluated)", re.IGNORECASE
)
CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f-\x9f\ufeff]")
TRUTH = {"true": 1.0, "false": 0.0}

# What a person would call a number, even where we cannot read it: <0.1, 12%, (3), 1 234.
NUMBER_LIKE = re.compile(r"[-−+(<>≤≥~$€£ ]*\.?\d[\d.,'’\s]*([eE][-+]?\d+)?[%)$€£ -]*")
WHOLE = re.compile(r"(\d{1,18})([.,]0+)?")

ID_NAME = re.compile(
    r"(sample|patient|subject|donor|case|specimen|animal|mouse|participant|record|row|serial)s?"
    r"[ ._-]?(id|name|no\.?|nr\.?|number|#)?|(.+[ ._-])?id|(?-i:.*[a-z]I[Dd])|index|no\.?|nr\.?|#"
    r"|mrn|obs|rownames|unnamed: 0",
    re.IGNORECASE,
)
# Headings of ids that may as well head a measurement: nitric oxide, or a number of cases.
DOUBTFUL_NAME = re.compile(r"no|nr|index|case|obs|[a-z]+(?<!name)s", re.IGNORECASE)
SUBJECT_WORDS = re.compile(
    r"(u?subj(ect)?|patient|participant|person|individual|volunteer|proband|donor|animal|mouse|rat"
    r"|pair)(id|no|nr)?|(p|pt|pat)id|mrn"
)
BATCH_WORDS = re.compile(
    r"(batch|block|cage|cent(er|re)|chip|clinic|cohort|dataset|date|flowcell|hospital|institution"
    r"|instrument|lab(oratory)?|lane|lot|machine|operator|plate|platform|pool|run|scanner"
    r"|sequencer|site|slide|study|technician)(id|no|nr|\d)?"
)
NUMBERING_WORDS = {"id", "no", "nr", "num", "number", "code", "name", "identifier", "barcode"}
LABEL_WORDS = {"group", "cluster", "family", "litter", "region", "rep", "replicate", "type"}
QUANTITY = re.compile(
    r"(age|year|month|week|day|hour|time|dose|temp(erature)?|weight|height|score|bmi)s?"
    r"([ ._(-].*)?",
    re.IGNORECASE,
)
# The reads that HTSeq, STAR, featureCounts and HUMAnN could give to no gene.
COUNTER = re.compile(
    r"(x?__|n_)?(no_?feature|ambiguous|too_low_aqual|not_aligned|alignment_not_unique)"
    r"|n_(unmapped|multimapping)|unassigned_\w+|unmapped|unintegrated",
    re.IGNORECASE,
)
NARROW = 200  # among more variables than this, odd values and names arise by chance
EDGE = 20  # and annotations stand this near to the first or the last variable
WORDS = re.compile(r"[A-Za-z][ ._][A-Za-z]{2,}$|(?i:patient|subject|donor)")
SEAMS = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?<=[a-z]{2})(?=(time|months|days|years|status|stat|event|cens|free)$)"
)


def telling(names: Collection[str]) -> list[str]:
    """The names that may say what a column is. Among thousands of genes, EFS is just a gene."""
    last, is_narrow = len(names) - EDGE, len(names) <= NARROW
    return [x for j, x in enumerate(names) if is_narrow or not EDGE <= j < last or WORDS.search(x)]


def fold(text: str) -> str:
    """Drop the differences of letter case, spacing and Unicode form."""
    return " ".join(normalize("NFKC", text).casefold().split())


def name_words(name: str) -> list[str]:
    """Split OS_MONTHS, survivalTime or days.to.death, but not a gene's name such as OS9."""
    return re.findall(r"[^\W_]+", SEAMS.sub(" ", name).lower()) or [""]


def has_word(name: str, pattern: str) -> bool:
    return any(re.fullmatch(pattern, word) for word in name_words(name))


def names_a(kind: re.Pattern[str], name: str) -> bool:
    """Whether a heading's last word is of a kind: seq_batch and "Patient ID", not patient_age."""
    words = [word for word in name_words(name) if word not in NUMBERING_WORDS]
    return bool(words and kind.fullmatch(words[-1]))


def names_ids(name: str) -> bool:
    return bool(ID_NAME.fullmatch(name) and not DOUBTFUL_NAME.fullmatch(name))


def names_individuals(name: str) -> bool:
    """Whether a heading may be that of the ids of samples or of subjects."""
    return bool(ID_NAME.fullmatch(name) or names_a(SUBJECT_WORDS, name))


def names_number(name: str) -> bool | None:
    """True for age_at_diagnosis and patient_age, False for age_group and batch, and else None."""
    words = name_words(name)
    if names_a(BATCH_WORDS, name) or names_individuals(name) or words[-1] in LABEL_WORDS:
        return False
    return any(map(QUANTITY.fullmatch, words)) or None


def loosen(text: str) -> str:
    """Forgive letter case, and 007 or 7.0 for 7."""
    return str(int(whole[1])) if (whole := WHOLE.fullmatch(text)) else fold(text)


def level_key(label: str) -> str:
    """Forgive the spelling of a category, except between genotypes such as Aa and AA."""
    label = label.removesuffix(".")
    return label if is_genotype(label) else loosen(label)


def is_genotype(label: str) -> bool:
    return len(label) == 2 and label[0].lower() == label[1].lower() and label.isalpha()


def spelled_like(label: str, known: Collection[str]) -> str | None:
    """The one of the `known` labels that is meant, by the closest spelling that settles it."""
    for key in (str, level_key, fold):
        if len(found := [other for other in known if key(other) == key(label)]) == 1:
            return found[0]
    return None


def printable(cells: list[str]) -> list[str]:
    """Remove control characters, which no terminal, figure or XML file can show."""
    if "".join(cells).isprintable():
        return cells
    return [" ".join(CONTROL.sub(" ", cell).split()) for cell in cells]


def is_serial(cells: list[str]) -> bool:
    """Tell whether cells are whole numbers, nearly all distinct, packed as no measurement is."""
    matches = [WHOLE.fullmatch(cell) for cell in cells]
    numbers = {int(match[1]) for match in matches if match}
    if not all(matches) or len(numbers) < max(3, 0.9 * len(cells)):
        return False
    return max(numbers) - min(numbers) < 1.5 * len(numbers)


def gap_codes(labels: Collection[str]) -> set[str]:
    """Find the labels that stand for no value. Among words, None is a word, and so is - by +."""
    codes = {label for label in set(labels) if MISSING.fullmatch(label)}
    others = set(labels) - codes
    if others and all(map(NUMBER_LIKE.fullmatch, others)):
        return codes
    if any(label.endswith("+") for label in others):
        codes -= {"-", "–", "--"}
    return {label for label in codes if label.lower() != "none"}
