"""Stop at what reads without error and would give a false result: codes, copies and lone times."""

import re
from math import lgamma, log

import numpy as np
import pandas as pd

from gradlearn.study.notes import listing, option, quote
from gradlearn.study.reading.events import EVENT, event_option, meaning
from gradlearn.study.reading.request import Request, leaving_out
from gradlearn.study.reading.words import NARROW, QUANTITY, has_word, name_words

CODE = re.compile(r"-?(9+(\.9+)?|9{2,}[78]|6{3,}|7{3,}|8{3,})|-(1|77|88|9[78])")

ENDPOINT = r"os|pfs|dfs|rfs|efs|dss|css|pfi|dfi|d?mfs|tt[eprf]|surv(ival)?|fu|follow(up)?|lenfol"
TIME = r"t|times?|days?|weeks?|months?|mos?|years?|yrs?|duration|aval"
CENSORING = r"cens(or(ed|ing)?)?|cnsr|events?"
HAPPENING = rf"{ENDPOINT}|{EVENT}|{CENSORING}|alive|mortality|recur|prog"
STATUS = r"f?stat(us|e)?|e|d|delta|outcome|observed|ind(icator)?|flag"
FILLER = r"to|in|of|is|at|up|last|until|vital|overall|disease|free|specific|length"


def check_codes(X: pd.DataFrame, way: str, request: Request) -> None:
    """Stop at a number such as -999 that lies far from all other values of its column."""
    values, found = X.to_numpy(), dict[str, list[str]]()
    ends = np.array([f.reduce(values, initial=np.nan) for f in (np.fmin, np.fmax)])
    suspects = ends if X.shape[1] <= NARROW else [np.nanmin(ends), np.nanmax(ends)]
    for code in filter(_is_code, np.unique(suspects)):
        for name, column in X.loc[:, (ends == code).any(axis=0)].items():
            # A second code, such as -998 beside -999, is no value either.
            codes = [code, *(x for x in column.unique() if abs(x) > 100 and _is_code(x))]
            if _is_far(code, (column == code).sum(), column[~column.isin(codes)].dropna()):
                found.setdefault(f"{code:.15g}", []).append(str(name))
    if found:
        names = listing(name for some in found.values() for name in some)
        cause = f"{' and '.join(found)} may stand for a missing value in {names}"
        request.doubt("codes", cause, f"add {option('missing', list(found))} {way}")


def _is_code(value: float) -> bool:
    return bool(CODE.fullmatch(f"{value:.15g}"))


def _is_far(code: float, times: int, rest: pd.Series) -> bool:
    """One 99 among skewed values proves less than several do, and a 9 less than a 999."""
    if len(rest) < 4 or rest.nunique() < 2 or (abs(code) < 99 and code != -9 and times < 3):
        return code <= -999
    span = rest.max() - rest.min()
    least = span / 2 if times > 1 and abs(code) >= 99 else 1.5 * span + abs(code) / 2
    is_positive = rest.min() >= 0 if code < -1 else rest.min() > span / 5 and rest.nunique() > 5
    return bool((code < 0 and is_positive) or abs(rest - code).min() > least)


def check_copies(X: pd.DataFrame, y: pd.Series, what: str, request: Request) -> None:
    """Stop at a variable that is the outcome itself, and point out one that is computed from it.

    In a small study, some of the genes with a count of 0 or 1 are bound to follow the classes.
    """
    values, sizes = X.to_numpy(), y.value_counts()
    orders = lgamma(len(y) + 1) - sum(lgamma(size + 1) for size in sizes)
    if len(sizes) < 2 or (X.shape[1] >= 15 and log(200 * X.shape[1]) > orders):
        return
    if y.dtype == float:
        low, high = values[y.argmin()], values[y.argmax()]
        shares, alike = (y - y.min()) / (y.max() - y.min()), low != high
        expected, slack = (low + share * (high - low) for share in shares), 1e-6 * abs(high - low)
    else:
        _, firsts, codes = np.unique(y.to_numpy(str), return_index=True, return_inverse=True)
        alike = np.diff(np.sort(values[firsts], axis=0), axis=0).all(axis=0) & (sizes.mean() >= 2)
        expected, slack = (values[firsts[code]] for code in codes), 0.0
    for row, wanted in zip(values, expected, strict=True):
        alike &= abs(row - wanted) <= slack
    names, own = list(X.columns[alike]), pd.to_numeric(y.astype(object), errors="coerce")
    if same := [name for name in names if (X[name] == own).all()]:
        request.doubt("copy", f"{listing(same)} is a copy of the {what}", leaving_out(same))
    elif names:
        way = leaving_out(names[:5])
        request.notes.check(f"{listing(names)} can be computed from the {what}; if it was, {way}.")


def check_record_numbers(X: pd.DataFrame, request: Request) -> None:
    """Rising whole numbers in the first column would tell the classes of a sorted table apart."""
    for name, column in X.iloc[:, :1].items():
        is_rising = len(column) >= 10 and (column.diff().iloc[1:] > 0).all()
        if is_rising and not ((column % 1).any() or QUANTITY.fullmatch(name)):
            way = leaving_out([name])
            request.notes.check(f"{quote(name)} may number the records; if so, {way}.")


def check_lone_time(y: pd.Series, columns: dict[str, pd.Series], request: Request) -> None:
    """Stop at a number that is named as a follow-up time, or as a time with a status beside it."""
    target = str(y.name)
    few = {name: column for name, column in columns.items() if 2 <= column.nunique() <= 3}
    status = [x for x in few if _is_status(x, target) or any(meaning(str(v)) for v in set(few[x]))]
    is_time = has_word(target, f"{TIME}|{ENDPOINT}") and not has_word(target, "age|birth")
    is_paired = any(is_time or re.fullmatch(CENSORING, name.lower()) for name in status)
    if y.min() >= 0 and (is_paired or _is_follow_up(target)):
        status.sort(key=lambda name: -len({*name_words(name)} & {*name_words(target)}))
        way = f"name its status with {event_option(few[status[0]]) if status else option('event')}"
        way += f", without {option('quick', True)}" if request.options.quick else ""
        found = f"{quote(target)} looks like a time to an event, and a number ignores censoring"
        request.doubt("time", found, way)


def check_other_times(target: pd.Series, variables: dict[str, pd.Series], request: Request) -> None:
    """Stop at a follow-up time among the variables, if the target is a status or another time."""
    is_survival = request.options.event is not None

    def is_part(name: str) -> bool:
        if variables[name].nunique() > 3:
            return _is_follow_up(name) or (name.lower() == "time" and not is_survival)
        return is_survival and has_word(name, ENDPOINT) and _is_status(name, "")

    parts = list(filter(is_part, variables))
    found = f"{listing(parts)} may be part of a survival outcome, which gives the target away"
    if parts and is_survival:
        request.doubt("time", found, leaving_out(parts))
    elif parts and _is_status(str(target.name), "time"):
        swap = f"make {quote(parts[0])} the target, with {event_option(target)}"
        request.doubt("time", found, leaving_out(parts), swap)


def is_about_survival(name: str) -> bool:
    return has_word(name, f"{HAPPENING}|{TIME}|{STATUS}")


def _is_follow_up(name: str) -> bool:
    """Take OS and days_to_death, but not cell_survival."""
    is_timed = has_word(name, f"{TIME}|overall|free") and has_word(name, f"{ENDPOINT}|{EVENT}")
    return is_timed or bool(re.fullmatch("os|pfs|dfs|rfs|efs|dss|dmfs|tte|lenfol", name.lower()))


def _is_status(name: str, time: str) -> bool:
    """Pair bcr_status with bcr_months, but not ER_STATUS with OS, or status with reaction_time."""
    known = re.compile(f"{HAPPENING}|{TIME}|{STATUS}|{FILLER}")
    rest, stem = ({x for x in name_words(text) if not known.fullmatch(x)} for text in (name, time))
    if has_word(name, HAPPENING):
        return rest <= stem or has_word(name, CENSORING)
    return has_word(name, STATUS) and (rest == stem or (not rest and has_word(time, HAPPENING)))
