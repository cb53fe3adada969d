"""How well predictions score against an outcome of each kind.

Predictions are ``scores`` (n, k): a number, a log relative hazard, or for each of the outcome's
classes its probability or another score. Rows of one of the ``units`` count as one sample.
"""

from typing import Any

import numpy as np
from scipy import stats

from gradlearn._outcome import Outcome
from gradlearn.core.cox import ordered_pairs
from gradlearn.core.intervals import Z_95, wilson
from gradlearn.trust.significance import area_interval, placements, standard_error


def predicted_scores(fitted: Any, rows: Any, outcome: Outcome) -> np.ndarray:
    """What a fit says of some rows, with a column even for a class that its training lacked."""
    if not outcome.classes:
        return np.reshape(fitted.predict(rows), (-1, 1))
    known = (getattr(fitted, "predict_proba", None) or fitted.decision_function)(rows)
    known = np.column_stack([-known, known]) if known.ndim == 1 else known
    scores = np.full((len(known), len(outcome.classes)), min(known.min(), 0.0))
    scores[:, [outcome.classes.index(label) for label in fitted.classes_]] = known
    return scores


def measures(
    outcome: Outcome, scores: np.ndarray, units: np.ndarray, others: np.ndarray | None = None
) -> dict[str, float]:
    """A row of `Performance.table`. With ``others``, it has the gain in `ranking` over those."""
    found = _MEASURES[outcome.kind](outcome, scores, units)
    if others is None:
        return found
    (share, influences), (other, theirs) = ranking(outcome, scores), ranking(outcome, others)
    low, high = share + Z_95 * standard_error(influences - theirs, units) * np.array([-1, 1])
    if not theirs.any():  # against a constant, the share's own interval holds, also at a share of 1
        low, high = (found.get(f"auc_{end}", found[end]) for end in ["low", "high"])
    return found | {
        "gain": share - other,
        "gain_low": low - other,
        "gain_high": min(high, 1) - other,
    }


def ranking(outcome: Outcome, scores: np.ndarray) -> tuple[float, np.ndarray]:
    """The share of pairs that the scores order rightly, and each row's influence on that share.

    For classes it is the area under the ROC curve, and for times Harrell's concordance.
    """
    if outcome.classes:
        sides = _sides(outcome, scores)
        areas, influences = zip(*(placements(*side) for side in sides), strict=True)
        return float(np.mean(areas)), np.mean(influences, axis=0)
    wins, pairs = ordered_pairs(outcome.values["time"], outcome.values["event"], scores[:, 0])
    share = wins.sum() / (pairs.sum() or np.nan)
    return share, 2 * (wins - share * pairs) / max(pairs.sum(), 1)


def are_probabilities(scores: np.ndarray) -> bool:
    return bool(scores.min() >= 0 and np.allclose(scores.sum(axis=1), 1, atol=1e-4))


def _of_numbers(outcome: Outcome, scores: np.ndarray, units: np.ndarray) -> dict[str, float]:
    """The interval is Student's, on the log scale."""
    losses = (scores[:, 0] - outcome.values) ** 2
    mean, error = losses.mean(), standard_error(losses - losses.mean(), units) / len(losses)
    reach = stats.t.isf(0.025, units.max()) * error / (mean or 1.0)
    rmse, low, high = np.sqrt(mean * np.exp([0, -reach, reach]))
    return {"rmse": rmse, "r2": 1 - mean / outcome.values.var(), "low": low, "high": high}


def _of_classes(outcome: Outcome, scores: np.ndarray, units: np.ndarray) -> dict[str, float]:
    """Classes may be empty. Of more than two, the area is the mean of each against the rest."""
    members, m = outcome.members, units.max() + 1
    wrong = 1.0 - members[np.arange(len(members)), scores.argmax(axis=1)]
    low, high = map(float, wilson(m * wrong.mean(), m))
    balanced = np.mean([wrong[inside].mean() for inside in members.T if inside.any()])
    found = {"error": wrong.mean(), "balanced_error": balanced, "low": low, "high": high}
    areas = []
    for score, inside in _sides(outcome, scores):
        area, sizes = placements(score, inside)[0], (len(set(units[s])) for s in (inside, ~inside))
        areas.append((area, *area_interval(area, *sizes)))
    if areas:
        found |= zip(["auc", "auc_low", "auc_high"], np.mean(areas, axis=0), strict=True)
    if are_probabilities(scores):  # halved, so that two classes get the usual Brier score
        found["brier"] = ((scores - members) ** 2).sum(axis=1).mean() / 2
    return found


def _sides(outcome: Outcome, scores: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each class's scores and rows. Rounding keeps the last bits from breaking ties."""
    members = outcome.members
    if scores.shape[1] == 2:  # a difference of logarithms keeps the order of near-certain rows
        logs = np.log(scores.clip(1e-300)) if are_probabilities(scores) else scores
        members, scores = members[:, 1:], np.diff(logs)
    pairs = zip(scores.astype(np.float32).T, members.T, strict=True)
    return [(score, inside) for score, inside in pairs if inside.any() and not inside.all()]


def _of_times(outcome: Outcome, scores: np.ndarray, units: np.ndarray) -> dict[str, float]:
    """The interval is Wilson's, for as many trials as would give the same standard error."""
    (share, influences), event = ranking(outcome, scores), outcome.values["event"]
    low = high = np.nan
    if np.ptp(scores) > 0 and not np.isnan(share):
        variance = standard_error(influences, units) ** 2
        trials = share * (1 - share) / variance if variance else len(set(units[event]))
        low, high = map(float, wilson(share * trials, trials))
    return {"concordance": share, "events": event.sum(), "low": low, "high": high}


_MEASURES = {"number": _of_numbers, "classes": _of_classes, "survival": _of_times}
