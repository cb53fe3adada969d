"""The claims of the chapter on unlabelled samples, each with its test."""

from gradlearn.compendium import Finding


def roll(roll_errors, n_roll, roll_labels):
    errors = roll_errors.groupby(["method", "labelled"]).mean().drop(columns="repeat")
    count = roll_labels[len(roll_labels) // 3]
    semi, alone = errors.loc["Semi-supervised"], errors.loc["Default fit"]
    yield Finding(
        "On a Swiss roll, unlabelled samples improve both the function and its gradient",
        f"With {count} labels among {n_roll} samples, their errors are "
        f"{semi.loc[count, 'function_error']:.2f} and {semi.loc[count, 'gradient_error']:.2f}.",
        holds=(semi < alone).all(axis=None),
        baseline="From the labelled samples alone they are "
        f"{alone.loc[count, 'function_error']:.2f} and {alone.loc[count, 'gradient_error']:.2f}.",
        key=True,
    )


def digits(digit_errors, n_images):
    count = digit_errors["labelled"].min()
    for pair, rows in digit_errors.groupby("pair", sort=False):
        means = rows.pivot_table("error", "labelled", "method")
        draws = rows[rows["labelled"] == count].pivot_table("error", "repeat", "method")
        lead, at = draws["Label spreading"] - draws["Semi-supervised"], draws.mean()
        ahead = lead.mean() > max(2 * lead.sem(), 0.5)
        yield Finding(
            f"Unlabelled images help on {pair}, "
            + (
                "and more than with label spreading"
                if ahead
                else "but label spreading does as well"
            ),
            f"With {count} labels of each digit among {n_images} images, the test error is "
            f"{at['Semi-supervised']:.1f}%.",
            holds=(means["Semi-supervised"] < means["Default fit"]).all(),
            baseline=f"Label spreading has {at['Label spreading']:.1f}%. From the labelled images "
            f"alone, the default fit has {at['Default fit']:.1f}% and logistic regression "
            f"{at['Logistic regression']:.1f}%.",
        )
