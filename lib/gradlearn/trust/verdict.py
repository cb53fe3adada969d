"""A table of held-out scores in words."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

LEVEL, STRONG = 0.05, 0.01
# Each measure's name, its format, and the stem of its interval's columns.
WORDS = {
    "rmse": ("RMSE", ".3g", ""),
    "error": ("error", ".1%", ""),
    "auc": ("area under the ROC curve", ".2f", "auc_"),
    "concordance": ("concordance", ".2f", ""),
    "gain": ("gain over the covariates alone", "+.3f", "gain_"),
}


def judge(table: pd.DataFrame, enough_samples: bool, adjusted: bool) -> tuple[bool, str]:
    """Whether the model has found a signal, and the verdict with its evidence."""
    p, useful = table.at["model", "p_value"], _is_useful(table)
    beyond = " beyond the covariates" if adjusted else ""
    signal = bool(p < (LEVEL if useful else STRONG))
    if signal and useful:
        verdict = ("Signal" if p < STRONG else "Weak evidence of signal") + beyond
    elif signal:
        use = "add to the covariates" if adjusted else "predict with"
        verdict = f"Weak signal, too weak to {use}"
    elif table.at["baseline", "p_value"] < STRONG:
        verdict = "No signal found by this model, though the baseline finds one"
    else:
        verdict = f"No signal found{beyond}" if enough_samples else "Too few samples to tell"
    level = "p < 0.001" if p < 0.001 else f"p = {p:.2g}"
    return signal, f"{verdict}: {_evidence(table, adjusted, level)}"


def _is_useful(table: pd.DataFrame) -> bool:
    """Whether the model predicts better than one could without the variables.

    Classes are judged by their probabilities: where a class is rare, no rule may beat "never".
    """
    model, blind = table.loc["model"].dropna(), table.iloc[-1]
    if "concordance" in model:
        return bool(model["concordance"] > blind["concordance"])
    loss = "brier" if "brier" in model else table.columns[0]
    ranks_better = model.get("gain_low", model.get("auc_low", 0.5) - 0.5) > 0
    return bool(ranks_better or model[loss] < blind[loss])


def measure_words(row: Mapping[str, float] | pd.Series, measure: str) -> str:
    """Such as "concordance is 0.71 (95% interval 0.66 to 0.75)"."""
    name, form, stem = WORDS[measure]
    low, high = row[f"{stem}low"], row[f"{stem}high"]
    interval = "" if np.isnan(low) else f" (95% interval {low:{form}} to {high:{form}})"
    return f"{name} is {row[measure]:{form}}{interval}"


def _evidence(table: pd.DataFrame, adjusted: bool, p: str) -> str:
    """The model beside the baseline and the last row, which ignores the variables."""
    model, alone = table.loc["model"], "covariates" in table.index or (adjusted and "r2" in table)
    shown = list(table.columns.intersection(list(WORDS)))
    ranks_only = "auc" in table and not alone and model["error"] >= table["error"].iloc[-1]
    if "auc" in table and (alone or ranks_only):
        shown.insert(0, shown.pop(1))
    baseline, blind = table[shown[0]].iloc[[1, -1]].map(f"{{:{WORDS[shown[0]][1]}}}".format)
    words = (
        f"held-out {measure_words(model, shown[0])}, against {baseline} for "
        f"{'Cox ridge' if 'events' in table else 'ridge regression'} and {blind} "
        f"{'from the covariates alone' if alone else 'by chance'} ({p})."
    )
    words += "".join(f" The {measure_words(model, measure)}." for measure in shown[1:])
    if ranks_only and model["auc_low"] > 0.5:
        words += " Chance errs no more, so use the probabilities and not the predicted class."
    return words
