"""The claims of the chapter on survival, each with its test."""

import numpy as np

from gradlearn.compendium import Finding

TUNED, LINEAR, PUBLISHED = "Self-tuned", "Cox, linear", "Cox, published form"


def _ratios(curves, feature, start, end):
    """Each method's hazard ratio of a patient at ``end`` to one at ``start``."""
    rows = curves[curves["feature"] == feature].groupby("method")
    return {
        method: np.exp(np.diff(np.interp([start, end], curve["value"], curve["effect"]))[0])
        for method, curve in rows
    }


def _shape(claim, what, early, late, holds, key=False):
    def pair(method):
        return f"{early[method]:.2f} and {late[method]:.2f}"

    return Finding(
        claim,
        f"The hazard ratios {what} are {pair(TUNED)}.",
        holds=holds,
        baseline=f"The linear model gives {pair(LINEAR)}.",
        published=f"The published form, refitted, gives {pair(PUBLISHED)}.",
        key=key,
    )


def shapes(curves, powers):
    few, many = _ratios(curves, "pnodes", 1, 10), _ratios(curves, "pnodes", 20, 29)
    yield _shape(
        "The risk rises with the first positive nodes, and then levels off",
        "from 1 to 10 nodes and from 20 to 29",
        few,
        many,
        holds=few[TUNED] > max(1.5, many[TUNED] ** 2),
        key=True,
    )
    low, high = _ratios(curves, "progrec", 0, 100), _ratios(curves, "progrec", 300, 400)
    yield _shape(
        "The risk falls with the progesterone receptor, fastest at low values",
        "from 0 to 100 fmol and from 300 to 400",
        low,
        high,
        holds=low[TUNED] < min(0.8, high[TUNED] ** 2),
    )
    young, old = _ratios(curves, "age", 40, 28), _ratios(curves, "age", 62, 50)
    yield _shape(
        "The risk rises steeply below the age of 40",
        "of age 28 to age 40, and of age 50 to age 62,",
        young,
        old,
        holds=young[TUNED] > young[PUBLISHED] ** 0.5,
        key=True,
    )
    best = powers.sort_values("deviance").groupby("feature")["powers"].first()
    tried = powers["feature"].value_counts()
    yield Finding(
        "The powers in the formula are those that fit these patients best",
        f"With the other terms as they are, the best of {tried['age']} pairs of powers for age is "
        f"{best['age']}, and the best of {tried['progrec']} powers for the receptor is "
        f"{best['progrec']}.".replace("-", "\N{MINUS SIGN}"),
        holds=(best["age"], best["progrec"]) == ("-2 and -0.5", "0.5"),
    )


def directions(spectrum, loadings, positions):
    weights = loadings.pivot_table(["risk", "principal"], "gene", "half")
    places = positions.pivot_table(["risk", "principal"], "patient", "half").corr()
    cosines, shares = weights.T @ weights, spectrum["share"]
    with_principal = [places.loc[("risk", half), ("principal", half)] for half in (1, 2)]
    halves = ("risk", 1), ("risk", 2)
    yield Finding(
        "The genes give one direction of risk",
        f"The first direction holds {shares[0]:.0%} of the outer product's trace in one half, and "
        f"{shares[1]:.0%} in the other.",
        holds=shares.min() > 0.8,
        baseline=f"Positions along it have correlations of {with_principal[0]:.2f} and "
        f"{with_principal[1]:.2f} with those along the first principal component.",
    )
    yield Finding(
        "The two halves place the patients alike, but weight different genes",
        f"The patients' positions along the two directions have a correlation of "
        f"{places.loc[halves]:.2f}. The cosine between the directions, which would be 1 for equal "
        f"weights, is {cosines.loc[halves]:.2f}.",
        holds=places.loc[halves] > 0.6 and cosines.loc[halves] < 0.5,
        baseline="The cosine between the halves' first principal components is "
        f"{abs(cosines.loc[('principal', 1), ('principal', 2)]):.2f}.",
    )


def prediction(concordances):
    for study, where in {"GBSG2": "in GBSG2", "Expression": "from the genes"}.items():
        rows = concordances[concordances["study"] == study]
        ours, baseline, other = (row for _, row in rows.iterrows())
        standing = "about as well as"
        if baseline["lead_low"] > 0 or baseline["lead_high"] < 0:
            standing = "better than" if baseline["lead_low"] > 0 else "worse than"
        yield Finding(
            f"The model orders new patients {where} {standing} a linear Cox model",
            f"Its concordance is {ours['concordance']:.3f} (95% interval {ours['low']:.3f} to "
            f"{ours['high']:.3f}), and its lead lies between {baseline['lead_low']:+.3f} and "
            f"{baseline['lead_high']:+.3f}.".replace("-", "\N{MINUS SIGN}"),
            holds=ours["low"] > 0.5 and baseline["lead_high"] > 0,
            baseline=" ".join(
                f"“{row['method']}” has {row['concordance']:.3f}." for row in (baseline, other)
            ),
            key=study == "Expression",
        )
