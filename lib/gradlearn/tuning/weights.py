"""How far to believe each candidate, given its scores on held-out rows.

The weights w are non-negative, sum to 1, and minimise

    L(sum_k w_k s_k) / 2 + sum_k w_k L(s_k) / 2 + sum_k w_k cost_k + evenness * sum_k w_k^2,

for L the negative log likelihood of the held-out rows and s_k a candidate's scores. The first two
terms are the evidence (Rigollet's Q-aggregation), and grow with the rows. The last two are a fixed
prior: without evidence, the cheapest candidates share the weight equally.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from gradlearn.tuning.responses import Response

# Both hold where nothing is predicted, and fall with the best candidate's error.
EVENNESS = 8.0
PICKING = 6.0  # the further cost of picking a few variables, which in noise is mostly luck
GAINS = np.geomspace(0.02, 8, 30)


def gain(scores: np.ndarray, response: Response) -> float:
    """The factor for ``scores`` (n, k): its posterior mean, under an exponential prior of mean 1.

    Unlike the best factor it is finite where classes separate, and positive without signal.
    """
    if not response.needs_gain:
        return 1.0
    losses = np.array([response.loss(response.null + factor * scores) for factor in GAINS])
    return float(softmax(np.log(GAINS) - GAINS - losses) @ GAINS)


def weigh(
    scores: np.ndarray, costs: np.ndarray, picks: np.ndarray, response: Response
) -> np.ndarray:
    """The weights (c) of candidates with these held-out ``scores`` (c, n, k). Many are zero.

    ``picks`` (c) marks those that pick their variables or directions.
    """
    noise = min(response.errors(one).mean() for one in scores)
    own = costs + PICKING * noise * picks + np.array([response.loss(one) for one in scores]) / 2
    evenness = EVENNESS * noise
    own -= own.min()

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        average = np.tensordot(weights, scores, 1)
        value = response.loss(average) / 2 + (own + evenness * weights) @ weights
        pulls = np.tensordot(scores, response.residuals(average), 2)
        return value, own + 2 * evenness * weights - pulls / 2

    best_alone = min(np.eye(len(scores)), key=lambda weights: objective(weights)[0])
    found = minimize(
        objective,
        best_alone,
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * len(scores),
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1, "jac": np.ones_like},
    )
    # A zero comes out as rounding. Without noise the objective can be too sharp to descend.
    weights = found.x.round(6) if found.success else best_alone
    return weights / weights.sum()
