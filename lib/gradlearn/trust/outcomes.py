"""The kinds of outcome. Each knows its baseline, how it is scored, and what the scores mean."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.base import is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor

from gradlearn.core.intervals import wilson
from gradlearn.estimators.adjusted import Adjusting, takes_times
from gradlearn.estimators.times import excess_events
from gradlearn.trust.baseline import EqualHazards, RidgeOnClasses, RidgeOnNumbers, RidgeOnTimes
from gradlearn.trust.significance import (
    Z_95,
    area_interval,
    concordances,
    error_interval,
    placements,
    standard_error,
)


class Outcome(ABC):
    task: str  # as a study names it
    measure: str  # the first column of its table
    names: ClassVar[dict[str, str]] = {}  # of its methods, where they are not the usual ones

    @abstractmethod
    def baseline(self, standardize: bool) -> Any:
        """The simple method, unfitted."""

    @abstractmethod
    def blind_methods(self, adjusting: Adjusting | None) -> dict[str, Any]:
        """Unfitted methods that ignore the variables: "chance", and perhaps others."""

    @abstractmethod
    def scores(self, fitted: Any, rows: Any, y: np.ndarray) -> np.ndarray:
        """What a fit says of some rows, as (m, k) numbers that may be averaged over fits."""

    @abstractmethod
    def truth(self, y: np.ndarray, beyond: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """The (n, k) numbers that good scores agree with. `beyond` removes the covariates."""

    @abstractmethod
    def compare(
        self, y: np.ndarray, scores: dict[str, np.ndarray], units: np.ndarray
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """A row of measures for each method, and a row of predictions for each sample."""

    @abstractmethod
    def useful(self, table: pd.DataFrame) -> bool:
        """Whether the model predicts better than one could without the variables."""

    @abstractmethod
    def evidence(self, table: pd.DataFrame, adjusted: bool, p: str) -> str:
        """The table in words, with the p-value `p`."""


class Numbers(Outcome):
    task, measure = "number", "rmse"

    def baseline(self, standardize: bool) -> Any:
        return RidgeOnNumbers(standardize)

    def blind_methods(self, adjusting: Adjusting | None) -> dict[str, Any]:
        mean = DummyRegressor()
        return {"chance": mean if adjusting is None else adjusting.with_model(mean)}

    def scores(self, fitted: Any, rows: Any, y: np.ndarray) -> np.ndarray:
        return np.reshape(fitted.predict(rows), (-1, 1))

    def truth(self, y: np.ndarray, beyond: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        return rankdata(beyond(y[:, None]), axis=0)

    def measures(self, y: np.ndarray, predicted: np.ndarray, units: np.ndarray) -> dict[str, float]:
        losses = (predicted - y) ** 2
        low, high = error_interval(losses, units, classes=False)
        r2 = 1 - losses.mean() / y.var()
        return {"rmse": np.sqrt(losses.mean()), "r2": r2, "low": low, "high": high}

    def compare(
        self, y: np.ndarray, scores: dict[str, np.ndarray], units: np.ndarray
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        predicted = {method: found[:, 0] for method, found in scores.items()}
        rows = {method: self.measures(y, found, units) for method, found in predicted.items()}
        return pd.DataFrame(rows).T, pd.DataFrame({"observed": y} | predicted)

    def useful(self, table: pd.DataFrame) -> bool:
        return bool(table.at["model", "rmse"] < table.at["chance", "rmse"])

    def evidence(self, table: pd.DataFrame, adjusted: bool, p: str) -> str:
        blind = "from the covariates alone" if adjusted else "by chance"
        return _error_words(table, "RMSE", ".3g", "chance", blind, p)


class Classes(Outcome):
    task, measure = "classes", "error"

    def baseline(self, standardize: bool) -> Any:
        return RidgeOnClasses(standardize)

    def blind_methods(self, adjusting: Adjusting | None) -> dict[str, Any]:
        shares = DummyClassifier(strategy="prior")
        if adjusting is None or not adjusting.use_covariates:
            return {"chance": shares}
        return {"chance": shares, "covariates": adjusting.with_model(shares)}

    def scores(self, fitted: Any, rows: Any, y: np.ndarray) -> np.ndarray:
        """A column for each class of y, even one that the training folds lack."""
        if hasattr(fitted, "predict_proba"):
            known = fitted.predict_proba(rows)
        else:
            known = fitted.decision_function(rows)
            known = np.column_stack([-known, known]) if known.ndim == 1 else known
        labels = np.unique(y)
        scores = np.full((len(known), len(labels)), min(known.min(), 0.0))
        scores[:, np.searchsorted(labels, fitted.classes_)] = known
        return scores

    def truth(self, y: np.ndarray, beyond: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        return beyond(1.0 * (y[:, None] == np.unique(y)))

    def measures(
        self, members: np.ndarray, scores: np.ndarray, units: np.ndarray
    ) -> dict[str, float]:
        """For `members` (n, classes), which marks each row's class. Some classes may be empty.

        With more than two classes, the area and its limits are means over each against the rest.
        """
        wrong = 1.0 - members[np.arange(len(members)), scores.argmax(axis=1)]
        low, high = error_interval(wrong, units, classes=True)
        balanced = np.mean([wrong[inside].mean() for inside in members.T if inside.any()])
        found = {"error": wrong.mean(), "balanced_error": balanced, "low": low, "high": high}
        areas = [
            (area, *area_interval(area, len(set(units[inside])), len(set(units[~inside]))))
            for inside, (area, _) in _areas(members, scores)
        ]
        if areas:
            found |= zip(["auc", "auc_low", "auc_high"], np.mean(areas, axis=0), strict=True)
        if _are_probabilities(scores):  # halved, so that two classes get the usual Brier score
            found["brier"] = ((scores - members) ** 2).sum(axis=1).mean() / 2
        return found

    def compare(
        self, y: np.ndarray, scores: dict[str, np.ndarray], units: np.ndarray
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        labels = np.unique(y)
        members = y[:, None] == labels
        # A fold's class shares run against those held out, and so do covariates that say nothing.
        # Both would flatter the model by ranking worse than chance.
        scores = scores | {"chance": np.broadcast_to(members.mean(axis=0), members.shape)}
        if "covariates" in scores and _mean_area(members, scores["covariates"])[0] < 0.5:
            scores["covariates"] = scores["chance"]
        rows = {method: self.measures(members, found, units) for method, found in scores.items()}
        rows["chance"] |= {"auc_low": np.nan, "auc_high": np.nan}  # its area is a half exactly
        if "covariates" in scores:
            rows["model"] |= _gain(members, scores["model"], scores["covariates"], units)
        predicted = {method: labels[found.argmax(axis=1)] for method, found in scores.items()}
        predictions = pd.DataFrame({"observed": y} | predicted)
        if _are_probabilities(scores["model"]):
            predictions[[f"probability_{label}" for label in labels]] = scores["model"]
        return pd.DataFrame(rows).T, predictions

    def useful(self, table: pd.DataFrame) -> bool:
        """Judged by the probabilities: where a class is rare, no rule may beat "never"."""
        model = table.loc["model"].dropna()
        blind = table.loc["covariates" if "covariates" in table.index else "chance"]
        ranks_better = model.get("gain_low", model.get("auc_low", 0.5) - 0.5) > 0
        loss = "brier" if "brier" in model else "error"
        return bool(ranks_better or model[loss] < blind[loss])

    def evidence(self, table: pd.DataFrame, adjusted: bool, p: str) -> str:
        row, blind = "chance", "by chance"
        if "covariates" in table.index:
            row, blind = "covariates", "from the covariates alone"
        errors = _error_words(table, "error", ".1%", row, blind, p)
        if "auc" not in table:  # as in a folder of version 0.2
            return errors
        model = table.loc["model"]
        area = (
            f"area under the ROC curve is {model['auc']:.2f} (95% interval {model['auc_low']:.2f} "
            f"to {model['auc_high']:.2f})"
        )
        if row == "chance" and model["error"] < table.at[row, "error"]:
            return f"{errors} The {area}."
        words = (
            f"the held-out {area}, against {table.at['baseline', 'auc']:.2f} for ridge regression "
            f"and {table.at[row, 'auc']:.2f} {blind} ({p})."
        )
        if row == "covariates":
            words += (
                f" The variables change the covariates' area by {model['gain']:+.2f} (95% interval "
                f"{model['gain_low']:+.2f} to {model['gain_high']:+.2f})."
            )
        words += f" The error is {model['error']:.1%}, against {table.at[row, 'error']:.1%} {blind}"
        if row == "chance" and model["auc_low"] > 0.5:
            return f"{words}, so use the probabilities and not the predicted class."
        return f"{words}."


class Times(Outcome):
    """y is a structured array of `event` and `time`, and a score is a log relative hazard."""

    task, measure = "survival", "concordance"
    names: ClassVar = {"baseline": "Cox ridge"}

    def baseline(self, standardize: bool) -> Any:
        return RidgeOnTimes()

    def blind_methods(self, adjusting: Adjusting | None) -> dict[str, Any]:
        alone = {} if adjusting is None else {"covariates": adjusting.with_model(EqualHazards())}
        return {"chance": EqualHazards()} | alone

    def scores(self, fitted: Any, rows: Any, y: np.ndarray) -> np.ndarray:
        return np.reshape(fitted.predict(rows), (-1, 1))

    def truth(self, y: np.ndarray, beyond: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        return beyond(excess_events(y)[:, None])

    def measures(
        self, y: np.ndarray, risk: np.ndarray, units: np.ndarray, others: np.ndarray | None = None
    ) -> dict[str, float]:
        """The concordance, and its gain over that of some `others` on the same samples.

        The interval is Wilson's, for as many trials as would give the same standard error.
        """
        share, influences = concordances(y["time"], y["event"], risk)
        found = {"concordance": share, "events": y["event"].sum(), "low": np.nan, "high": np.nan}
        if np.ptp(risk) > 0 and not np.isnan(share):
            variance = standard_error(influences, units) ** 2
            trials = share * (1 - share) / variance if variance else len(set(units[y["event"]]))
            found |= zip(["low", "high"], map(float, wilson(share * trials, trials)), strict=True)
        if others is not None:
            other, theirs = concordances(y["time"], y["event"], others)
            gain, reach = share - other, Z_95 * standard_error(influences - theirs, units)
            found |= {"gain": gain, "gain_low": gain - reach, "gain_high": gain + reach}
        return found

    def compare(
        self, y: np.ndarray, scores: dict[str, np.ndarray], units: np.ndarray
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        risks = {method: found[:, 0] for method, found in scores.items()}
        if (
            "covariates" in risks
            and self.measures(y, risks["covariates"], units)[self.measure] < 0.5
        ):
            risks["covariates"] = risks["chance"]  # or they would flatter the model, as for classes
        others = {"model": risks.get("covariates")}
        rows = {name: self.measures(y, risks[name], units, others.get(name)) for name in risks}
        observed = {"observed": y["time"], "event": y["event"].astype(int)}
        return pd.DataFrame(rows).T, pd.DataFrame(observed | risks)

    def useful(self, table: pd.DataFrame) -> bool:
        shares = table["concordance"]
        return bool(shares["model"] > shares.get("covariates", 0.5))

    def evidence(self, table: pd.DataFrame, adjusted: bool, p: str) -> str:
        model, shares = table.loc["model"], table["concordance"]
        blind = (
            f"{shares['covariates']:.2f} from the covariates alone"
            if adjusted
            else "0.50 by chance"
        )
        return (
            f"the held-out concordance is {self.share_words(model)}, against "
            f"{shares['baseline']:.2f} for Cox ridge and {blind} ({p}).{self.gain_words(model)}"
        )

    def share_words(self, found: Any) -> str:
        interval = f" (95% interval {found['low']:.2f} to {found['high']:.2f})"
        return f"{found['concordance']:.2f}{'' if np.isnan(found['low']) else interval}"

    def gain_words(self, found: Any) -> str:
        if "gain" not in found:
            return ""
        return (
            f" The variables change the covariates' concordance by {found['gain']:+.3f} (95% "
            f"interval {found['gain_low']:+.3f} to {found['gain_high']:+.3f})."
        )


OUTCOMES = [Numbers(), Classes(), Times()]


def outcome_of(estimator: Any, y: Any) -> Outcome:
    if takes_times(estimator, y):
        return Times()
    return Classes() if is_classifier(estimator) else Numbers()


def outcome_measured_by(measure: str) -> Outcome:
    return next(outcome for outcome in OUTCOMES if outcome.measure == measure)


def _error_words(table: pd.DataFrame, name: str, form: str, row: str, blind: str, p: str) -> str:
    errors = table.iloc[:, 0]
    words = (
        f"held-out {name} is {errors['model']:{form}}, against {errors['baseline']:{form}} for "
        f"ridge regression and {errors[row]:{form}} {blind} ({p})."
    )
    if "low" not in table:  # as in a folder of version 0.1
        return words
    low, high = table.loc["model", ["low", "high"]]
    return f"{words} The {name}'s 95% interval is {low:{form}} to {high:{form}}."


def _are_probabilities(scores: np.ndarray) -> bool:
    return bool(scores.min() >= 0 and np.allclose(scores.sum(axis=1), 1, atol=1e-4))


def _areas(members: np.ndarray, scores: np.ndarray) -> list[tuple[np.ndarray, tuple]]:
    """Each class's rows and `placements`. Rounding keeps the last bits from breaking ties."""
    rounded = scores.astype(np.float32)
    if scores.shape[1] == 2:  # a difference of logarithms keeps the order of near-certain rows
        logs = np.log(scores.clip(1e-300)) if _are_probabilities(scores) else scores
        members, rounded = members[:, 1:], np.diff(logs).astype(np.float32)
    pairs = zip(members.T, rounded.T, strict=True)
    return [(inside, placements(found, inside)) for inside, found in pairs if np.ptp(1 * inside)]


def _mean_area(members: np.ndarray, scores: np.ndarray) -> tuple[float, np.ndarray]:
    areas, influences = zip(*(found for _, found in _areas(members, scores)), strict=True)
    return float(np.mean(areas)), np.mean(influences, axis=0)


def _gain(
    members: np.ndarray, scores: np.ndarray, others: np.ndarray, units: np.ndarray
) -> dict[str, float]:
    """How much larger the area of `scores` is than that of `others`, on the same samples."""
    (area, influences), (other, theirs) = _mean_area(members, scores), _mean_area(members, others)
    gain, reach = area - other, Z_95 * standard_error(influences - theirs, units)
    low, high = gain - reach, gain + reach
    if not theirs.any():  # against a constant, the area's own interval holds, also at an area of 1
        own = Classes().measures(members, scores, units)
        low, high = own["auc_low"] - other, own["auc_high"] - other
    return {"gain": gain, "gain_low": low, "gain_high": min(high, 1 - other)}
