"""Public tables: twelve of ordinary measurements, and ten with censored times."""

import pandas as pd

from gradlearn.datasets.studies import DATA

NUMERIC_TABLES = ("concrete", "airfoil", "wine_red", "cpu_act", "puma32h", "tecator")
CLASS_TABLES = ("breast_cancer", "ionosphere", "vehicle", "pima", "dna", "musk")
CLINICAL_TIMES = ("GBSG2", "whas500", "veteran", "pbc", "rott2", "prostate")
SURVIVAL_TABLES = (*CLINICAL_TIMES, "DLBCL", "DBCD", "MCLcleaned", "nki70")


def load_table(name: str) -> pd.DataFrame:
    """Load a table of at most 700 rows, with the response in its column ``y``.

    ``data/README.md`` lists the tables and their sources.

    Examples
    --------
    >>> load_table("concrete").shape
    (700, 9)
    """
    if name not in NUMERIC_TABLES + CLASS_TABLES:
        raise ValueError(f"name must be one of {NUMERIC_TABLES + CLASS_TABLES}; got {name!r}.")
    return pd.read_csv(DATA / "tables" / f"{name}.csv.gz")


def load_survival(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Load a study whose outcome is a censored time.

    Parameters
    ----------
    name : str
        One of the ten that ``data/README.md`` lists with their sources. Of the studies of breast
        cancer, "GBSG2" has clinical variables, and "DBCD" the expression of 1,000 genes.

    Returns
    -------
    X : DataFrame of shape (n, p)
    y : DataFrame of shape (n, 2)
        ``time``, and ``event``, which is False where follow-up ended before the event.

    Examples
    --------
    >>> X, y = load_survival("GBSG2")
    >>> X.shape, int(y["event"].sum())
    ((686, 9), 299)
    """
    if name not in SURVIVAL_TABLES:
        raise ValueError(f"name must be one of {SURVIVAL_TABLES}; got {name!r}.")
    table = pd.read_csv(DATA / "survival" / f"{name}.csv.gz").astype(float)
    return table.drop(columns=["time", "event"]), table[["time", "event"]].astype({"event": bool})
