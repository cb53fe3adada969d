"""The claims of the chapter on concrete, each with its test."""

import numpy as np

from gradlearn.compendium import Finding


def accuracy(predictions):
    measured = predictions.drop_duplicates("row")["measured"]
    squares = (predictions["predicted"] - predictions["measured"]) ** 2
    error = squares.groupby(predictions["method"]).mean() ** 0.5
    yield Finding(
        "The model predicts the strength of new recipes better than a linear fit",
        f"On {len(measured)} tests of held-out recipes its root mean square error is "
        f"{error['Self-tuned']:.1f} MPa, where their strength has a standard deviation of "
        f"{measured.std():.1f} MPa.",
        holds=error["Self-tuned"] < error["Ridge"],
        baseline=f"On this one split, ridge regression errs by {error['Ridge']:.1f} MPa and extra "
        f"trees by {error['Extra trees']:.1f} MPa.",
    )


def effects(curves):
    age, cement, water = (curves[curves["feature"] == name] for name in ("age", "cement", "water"))
    early, late = np.diff(np.interp([3, 28, 90], age["value"], age["effect"]))
    binding = np.diff(np.interp([200, 400], cement["value"], cement["effect"]))[0]
    wetting = np.diff(np.interp([160, 200], water["value"], water["effect"]))[0]
    yield Finding(
        "Strength comes early and with cement, and water costs it",
        f"The model gains {early:.0f} MPa from day 3 to day 28, and {late:.0f} MPa from there to "
        f"day 90. Going from 200 to 400 kg of cement changes strength by {binding:+.0f} MPa, and "
        f"from 160 to 200 kg of water by {wetting:+.0f} MPa.",
        holds=early > late and binding > 0 > wetting,
        baseline="A linear fit gives each variable one slope, so it cannot show age levelling off.",
    )


def strongest_pair(split_curves):
    curves = split_curves.groupby("rows", sort=False)
    shared = curves["value"].min().max(), curves["value"].max().min()
    rises = [
        f"by {np.diff(np.interp(shared, curve['value'], curve['effect']))[0]:+.0f} MPa where {rows}"
        for rows, curve in curves
    ]
    yield (
        f"As {split_curves['feature'][0]} goes from {shared[0]:.0f} to {shared[1]:.0f}, the "
        f"model's strength changes {' and '.join(rises)}."
    ).replace("_", " ")


def second_opinion(checks, gain):
    free, plain = (checks[checks["plan"] == plan] for plan in ("All ingredients", "Cement only"))
    low, middle, high = free["second_opinion"].quantile([0.05, 0.5, 0.95])
    reached = [int((rows["promised"] > 0.99 * gain).sum()) for rows in (free, plain)]
    yield Finding(
        "A second model confirms the direction of a prescription, but not its exact gain",
        f"For {len(free)} mixtures asked to gain {gain} MPa, a model of other recipes expects a "
        f"median of {middle:.1f} MPa, and from {low:.1f} to {high:.1f} MPa for nine in ten. The "
        f"median change is {free['distance'].median():.2f} standard deviations.",
        holds=low > 0 and high - low > 0.2 * gain,
        baseline=f"Adding cement alone takes {plain['distance'].median():.2f} standard deviations, "
        f"and the second model expects {plain['second_opinion'].median():.1f} MPa of it.",
        key=True,
    )
    yield (
        f"By the first model, the target was within reach for {reached[0]} of the {len(free)} "
        f"mixtures with all ingredients, and for {reached[1]} with cement alone; `prescribe` "
        "warns of the rest. It also knows nothing of volume. At typical densities, the "
        "prescribed ingredients differ from the original cubic metre by a median of "
        f"{free['litres'].abs().median():.0f} litres, and by up to "
        f"{free['litres'].abs().max():.0f}. An engineer would make up the difference with "
        "aggregate, and then predict again."
    )
