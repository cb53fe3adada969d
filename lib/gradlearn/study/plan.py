"""Scale the resampling to the size of a study. The clock plays no part, so runs repeat."""

from joblib import cpu_count

from gradlearn.study.notes import option
from gradlearn.study.options import Options

# The most work for a fit, with the folds and the splits into halves that it allows.
TIERS = [(2e5, 5, 8), (6e5, 5, 4), (6e6, 3, 3), (float("inf"), 2, 2)]
SELF_TUNING_COST = 5
# The folds are dealt again until about this many predictions are made, or MOST_REPEATS is reached.
PREDICTIONS, MOST_REPEATS = 130, 6
WIDE = 1000  # from this many variables self-tuning is slow at any number of samples
SHARED_VALUES = 10_000_000


class Plan:
    """For a table of this `shape`, with so many independent `units` and so many `classes`.

    `half_tuning` and `fold_tuning` are the parameters that make those refits cheaper.
    """

    def __init__(
        self, shape: tuple[int, int], units: int, classes: int, quick: bool, options: Options
    ) -> None:
        n, p = shape
        work = n * min(n, p) * ((classes if classes > 2 else 1) + p / 1e5)
        if not quick:  # its kernels cost the square of the samples, however few the variables
            work = SELF_TUNING_COST * max(work, n * min(n, 1000) / 3)
        self.quick, self.large, wide = quick, work >= TIERS[0][0], p >= WIDE and not quick
        self.solver = "landmark" if quick and self.large and n > 400 else "auto"
        self.repeats = 1 if self.large else min(max(PREDICTIONS // units, 1), MOST_REPEATS)
        self.folds, splits = next(tier for most, *tier in TIERS if work < most)
        if wide:
            self.folds, splits = (self.folds, 3) if self.repeats > 1 else (min(self.folds, 4), 2)
        self.splits = options.splits or splits
        self.permutations = options.splits or max(splits // 2, 2)
        self.half_tuning = {"model__cv": 2} if wide else {}
        self.fold_tuning = self.half_tuning if work >= 2e6 else {}
        # Workers take seconds to start, and each needs its own copies of a large table.
        brief = work < 2e4 if quick else wide and not self.large and self.repeats == 1
        self.jobs = options.jobs or (1 if brief or n * p > SHARED_VALUES else min(cpu_count(), 8))

    def note(self, resamples: bool) -> str:
        fit = "Quick fit at default settings" if self.quick else "Self-tuned fit"
        fit += ", with the landmark approximation." if self.solver == "landmark" else "."
        if not resamples:
            return fit
        dealt = f", dealt {self.repeats} times" if self.repeats > 1 else ""
        return (
            f"{fit} Resampling: up to {self.folds} folds{dealt}; {self.splits} splits into halves, "
            f"and {self.permutations} more with permuted labels if a graph needs them "
            f"({option('splits')} sets both)."
        )
