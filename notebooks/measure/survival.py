"""The chapter on survival: the notebook's fits, beside Cox regressions on the same patients."""

from functools import partial
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from gradlearn.compendium import Table
from gradlearn.core.cox import Cox, concordance
from gradlearn.trust.baseline import RidgeOnTimes

from ._rows import tidy

TUNED, LINEAR, PUBLISHED = "Self-tuned", "Cox, linear", "Cox, published form"
POWERS = (-2, -1, -0.5, 0, 0.5, 1, 2, 3)
RESAMPLES = 200
HALF = {"half": "The half of the patients that the fit saw"}


def _cox(y):
    return Cox(y["time"].to_numpy(), y["event"].to_numpy())


def _regression(terms, X, y):
    """Cox's regression on ``terms(X)``, as a function from rows to their log hazards."""
    design = np.asarray(terms(X))
    mean, spread = design.mean(axis=0), design.std(axis=0)
    b, _ = _cox(y).fit((design - mean) / spread)
    return lambda rows: (np.asarray(terms(rows)) - mean) / spread @ b


def _fractional(x, powers):
    """By convention a power of 0 is the logarithm, and a repeated power is multiplied by it."""
    terms = [x**power if power else np.log(x) for power in powers]
    return terms if len(set(powers)) == len(powers) else [terms[0], terms[0] * np.log(x)]


def _published(X, age=(-2, -0.5), progrec=(0.5,)):
    bent = [*_fractional(X["age"], age), *_fractional(X["progrec"] + 1, progrec)]
    graded = X["tgrade=II"] + X["tgrade=III"]
    return np.column_stack([*bent, np.exp(-0.12 * X["pnodes"]), graded, X["horTh=yes"]])


def _regressions(X, y):
    return {LINEAR: _regression(np.asarray, X, y), PUBLISHED: _regression(_published, X, y)}


def effects(curves, X, y):
    """The self-tuned ``curves`` beside those of the two regressions; and where patients lie."""
    frames = [curves.assign(method=TUNED)]
    for method, risk in _regressions(X, y).items():
        for feature in curves["feature"].unique():
            # Both regressions are additive, so any one row can stand for the other variables.
            along = risk(X.iloc[[0] * len(X)].assign(**{feature: X[feature].to_numpy()}))
            curve = pd.DataFrame({"value": X[feature], "effect": along - along.mean()})
            curve = curve.drop_duplicates("value").sort_values("value")
            frames.append(curve.assign(feature=feature, method=method))
    yield Table(
        "curves",
        pd.concat(frames),
        "The effects in GBSG2: a row per method, variable and value.",
        {
            "feature": "The variable",
            "value": "Its value",
            "effect": "The log hazard, less its mean over the patients",
            "low": "Lower end of the pointwise 95% band",
            "high": "Upper end of that band",
            "method": "The model",
        },
    )
    patients = X[curves["feature"].unique()].melt(var_name="feature").value_counts(sort=False)
    yield Table(
        "patients",
        patients.reset_index(),
        "Where the patients of GBSG2 lie: a row per variable and value.",
        {"feature": "The variable", "value": "Its value", "count": "Patients with that value"},
    )


def powers(X, y):
    """The published form, with each choice of powers for age and for the receptor."""
    rows = []
    for feature, degree in {"age": 2, "progrec": 1}.items():
        for tried in combinations_with_replacement(POWERS, degree):
            risk = _regression(partial(_published, **{feature: tried}), X, y)
            rows.append((feature, " and ".join(map(str, tried)), 2 * _cox(y).loss(risk(X))))
    columns = {
        "feature": "The variable whose powers are changed in the published form",
        "powers": "The powers tried",
        "deviance": "Minus twice the log partial likelihood; less is better",
    }
    return tidy("powers", rows, "A row per variable and choice of powers.", columns)


def hazard_ratios(curves, feature, start, end):
    """Each method's hazard ratio of a patient at ``end`` to one at ``start``."""
    rows = curves[curves["feature"] == feature].groupby("method")[["value", "effect"]]
    return np.exp(rows.apply(lambda curve: np.interp([start, end], *curve.to_numpy().T) @ [-1, 1]))


def directions(fits, halves, X, y):
    """The first direction of each fit, beside the first principal component of its half."""
    loadings, positions = [], []
    for half, (fit, (train, test)) in enumerate(zip(fits, halves, strict=True), 1):
        seen = X.iloc[train]
        found = {"risk": fit.components_[0], "principal": _principal(seen).components_[0]}
        found = pd.DataFrame(found, index=X.columns.rename("gene"))
        # A direction has no sign of its own, so each is turned towards higher risk.
        found *= np.where(fit.predict(seen) @ (seen - seen.mean()) @ found < 0, -1, 1)
        loadings.append(found.reset_index().assign(half=half).round(5))
        placed = ((X - seen.mean()) @ found).round(3).reset_index(names="patient")
        positions.append(placed.assign(half=half, new=placed.index.isin(test), died=y["event"]))
    axes = {"risk": "the first direction of risk", "principal": "the first principal component"}
    yield Table(
        "loadings",
        pd.concat(loadings),
        "The directions in the expression study: a row per half and gene.",
        HALF | {"gene": "The gene"} | {key: f"Its weight in {axis}" for key, axis in axes.items()},
    )
    yield Table(
        "positions",
        pd.concat(positions),
        "The patients of the expression study: a row per half and patient.",
        HALF
        | {key: f"Her position along {axis}" for key, axis in axes.items()}
        | {
            "patient": "The patient's row",
            "new": "Whether she is in the other half",
            "died": "Whether her follow-up ended in death",
        },
    )


def _principal(X):
    return PCA(1, svd_solver="full").fit(X)


def _expression_baselines(X, y):
    return {
        "Cox ridge": RidgeOnTimes().fit(X, y).predict,
        "Cox, first component": _regression(_principal(X).transform, X, y),
    }


def prediction(trial, expression, seed):
    """Each study is its fits, their (train, test) rows, X and y."""
    scores, thirds = [], []
    studies = {"GBSG2": (*trial, _regressions), "Expression": (*expression, _expression_baselines)}
    for study, (fits, halves, X, y, baselines) in studies.items():
        risks = []
        for fit, (train, test) in zip(fits, halves, strict=True):
            methods = {TUNED: fit.predict} | baselines(X.iloc[train], y.iloc[train])
            new = X.iloc[test]
            risks.append(pd.DataFrame({name: f(new) for name, f in methods.items()}, new.index))
        # Two fits have two scales, so a patient is ranked within her half.
        ranks = pd.concat([risk.rank(pct=True) for risk in risks]).loc[y.index]
        scores.append(_concordances(ranks, y, seed).assign(study=study))
        for method in ranks.columns[:2]:
            for third, group in y.groupby(np.ceil(3 * ranks[method]).astype(int)):
                thirds.append(_kaplan_meier(group).assign(study=study, method=method, third=third))
    known = {"study": "The study", "method": "The model"}
    yield Table(
        "concordances",
        pd.concat(scores),
        "Each half of a study predicted from the other: a row per study and method.",
        known
        | {
            "concordance": "Harrell's concordance",
            "low": "Lower end of its 95% interval, from resampling the patients but not the fits",
            "high": "Upper end of that interval",
            "lead_low": "Lower end of such an interval for the self-tuned model's lead over this",
            "lead_high": "Upper end of that interval",
        },
    )
    yield Table(
        "risk_groups",
        pd.concat(thirds),
        "Kaplan-Meier curves: a row per study, method, third of held-out risk and time.",
        known
        | {
            "third": "1 for the lowest predicted risk, 3 for the highest",
            "time": "Days in GBSG2, and years in the expression study",
            "at_risk": "Patients who were followed at least so long without the event",
            "survival": "The estimated share who are free of the event after that time",
        },
    )


def _concordances(risks, y, seed):
    time, event, columns = y["time"].to_numpy(), y["event"].to_numpy(), risks.to_numpy().T

    def of(rows):
        return [concordance(time[rows], event[rows], risk[rows]) for risk in columns]

    draws = np.random.default_rng(seed).integers(len(y), size=(RESAMPLES, len(y)))
    again = np.array([of(rows) for rows in draws])
    table = pd.DataFrame({"method": risks.columns, "concordance": of(slice(None))})
    table["low"], table["high"] = np.quantile(again, [0.025, 0.975], axis=0)
    table["lead_low"], table["lead_high"] = np.quantile(again[:, :1] - again, [0.025, 0.975], 0)
    return table


def _kaplan_meier(y):
    at = y.groupby("time")["event"].agg(["sum", "size"])
    at_risk = at["size"][::-1].cumsum()[::-1]
    survival = (1 - at["sum"] / at_risk).cumprod().round(4)
    return pd.DataFrame({"at_risk": at_risk, "survival": survival}).reset_index()
