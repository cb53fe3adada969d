"""All the fitting and testing of a prepared study, which ends in the tables of its `Findings`."""

import platform
from importlib.metadata import version

import numpy as np
import pandas as pd

from gradlearn._outcome import Outcome, outcome_of
from gradlearn.estimators import fixed, survival, tuned
from gradlearn.estimators.validation import wild_response
from gradlearn.study.design import find_levels
from gradlearn.study.discoveries import tested_variables
from gradlearn.study.effects import Fit
from gradlearn.study.findings import Findings
from gradlearn.study.notes import CHECK, option
from gradlearn.study.observed import observed_columns
from gradlearn.study.options import Options
from gradlearn.study.plan import Plan
from gradlearn.study.procedure import Columns, Procedure, SavedModel
from gradlearn.study.reading.study import Study
from gradlearn.study.recoding import Recoding, one_column_each
from gradlearn.study.record import plain
from gradlearn.study.results import Results
from gradlearn.study.validation import validate
from gradlearn.trust.enough import check_enough
from gradlearn.trust.ranking import default_top, ranking_table

SELF_TUNED = {
    "number": tuned.GradientRegressorCV,
    "classes": tuned.GradientClassifierCV,
    "survival": survival.GradientSurvivalCV,
}
FIXED = {"number": fixed.GradientRegressor, "classes": fixed.GradientClassifier}
SHOWN, CURVES = 20, 6  # variables in the ranking's figures, and with a panel of their own
PACKAGES = ["gradlearn", "numpy", "scipy", "scikit-learn", "pandas", "matplotlib", "networkx"]


def measure(
    study: Study, recoding: Recoding, names: pd.Series, options: Options, verbose: bool
) -> Findings:
    """Fit, test, validate and describe a study that nothing has stopped."""
    outcome = outcome_of(study.y, study.task, options.reference)
    too_few = _too_few(study, outcome)
    quick = (options.quick or bool(too_few)) and outcome.kind in FIXED
    units = len(study.X) if study.groups is None else study.groups.nunique()
    plan = Plan(study.X.shape, units, len(outcome.classes), quick, options)
    wild = wild_response(study.X, outcome.values) if outcome.kind == "number" else ""
    notes = [*study.notes, *([CHECK + wild] if wild else []), plan.note(resamples=not too_few)]
    if verbose:
        print(*notes, sep="\n", flush=True)

    fit = _fit(study, outcome, options, plan)
    tests = tested_variables(study, fit, names, options.seed)
    top = default_top(len(tests))

    procedure, covariates = fit.procedure, list(fit.procedure.columns.covariates)
    about = {"target": study.target, "classes": [*outcome.classes], "reference": outcome.reference}
    facts = {"covariates": covariates, "variables": len(procedure.columns.variables), "top": top}
    facts |= {"per_sd": True, "eigenvalues": procedure.model_.outer_product_.eigenvalues.tolist()}
    record = {
        "settings": options.settings() | {"target": study.target, "adjust": covariates},
        "versions": {"python": platform.python_version()} | {x: version(x) for x in PACKAGES},
        "inputs": [],
        "task": outcome.kind,
        "estimator": type(procedure.model_).__name__,
        "chosen": getattr(procedure.model_, "best_params_", {}),
        "notes": notes,
        "listed": int((tests["q_value"] <= options.fdr).sum()),
        "signal": False,
        "verdict": too_few,
        "graph": "",
        "study": about | facts,
        "labels": study.labels,
    }
    results, halves = Results(record, {}, None), np.empty(0)
    if not too_few:
        results, halves = validate(record, fit, study.groups, plan, options.seed, verbose)
    results.tables["ranking"] = _ranking(procedure, tests, halves, top)
    model = SavedModel(
        procedure,
        recoding,
        study.categories,
        task=outcome.kind,
        imputes=options.impute,
        quantiles=np.quantile(fit.prepared, np.linspace(0, 1, 5), axis=0),
        validated=not too_few,
        event=study.event,
        reading={"missing": options.missing, "accept": options.accept},
        **about,
    )
    return Findings(plain(results.record), _tables(study, fit, results, plan), results.graph, model)


def _too_few(study: Study, outcome: Outcome) -> str:
    """The verdict on a study that cannot be split, or nothing."""
    try:
        check_enough(outcome.values, study.groups, bool(outcome.classes))
    except ValueError as error:
        can_drop = "each class" in str(error) and len(outcome.classes) > 2
        advice = f"; {option('classes')} picks the others" if can_drop else ""
        return f"Prediction cannot be judged: {error}{advice}."
    return ""


def _fit(study: Study, outcome: Outcome, options: Options, plan: Plan) -> Fit:
    model = SELF_TUNED[outcome.kind](standardize=options.standardize, verbose=False)
    if plan.quick:  # so that its importances too are shares of the squared gradient, per SD
        model = FIXED[outcome.kind](standardize=True, outer_product="empirical")
    model.set_params(solver=plan.solver, random_state=options.seed)
    columns = Columns(list(study.X.columns), study.indicators, find_levels(study.covariates))
    X = columns.join(study.X, study.covariates)
    procedure = Procedure(model, columns, options.counts, use_covariates=True)
    procedure.fit(X, outcome.values, study.groups)
    return Fit(procedure, X, outcome, observed_columns(study.y).set_axis(X.index))


def _ranking(fitted: Procedure, tests: pd.DataFrame, halves: np.ndarray, top: int) -> pd.DataFrame:
    """The ranking of the tested variables, with their tests."""
    table = ranking_table(fitted.columns.variables, fitted.feature_importances_, halves, top)
    table = table.join(tests, on="feature", how="inner").reset_index(drop=True)
    return table.assign(**table.filter(regex="^rank").clip(upper=len(table)))


def _tables(study: Study, fit: Fit, results: Results, plan: Plan) -> dict[str, pd.DataFrame]:
    """All the tables as their files hold them, with any named index as the first columns."""
    ranking, listed = results.ranking, results.listed
    tables = {"ranking": ranking, "loadings": fit.loadings(), **results.tables}
    tables["gradients"] = fit.gradients(fit.columns(best := ranking.head(SHOWN)))
    tables["figures/discoveries"] = ranking.filter(regex="^(feature|effect.*|._value)$")
    if "performance" in tables:
        tables["figures/ranking"] = best
    else:  # nothing has checked the ranking, so the list's order takes its place
        best, tables["projection"] = ranking.nsmallest(SHOWN, "p_value"), fit.projection(None)
    tables["figures/values"] = fit.z_scores(fit.columns(best)[:30])
    if len(listed):
        tables["figures/leading"] = fit.leading(listed.head(CURVES))
    if results.record["signal"]:
        leading = (listed.sort_index() if len(listed) else ranking)["feature"].head(CURVES)
        tables["figures/effects"] = fit.curves(leading, refits=not plan.large)
        tables["interactions"] = fit.pairs()
    X = one_column_each(study.X, study.indicators)
    rows, columns = np.nonzero(np.isnan(X.to_numpy()))
    if len(rows):
        tables["missing"] = pd.DataFrame({"sample": X.index[rows], "feature": X.columns[columns]})
    return {
        name: table.reset_index(drop=not any(table.index.names), allow_duplicates=True)
        for name, table in tables.items()
    }
