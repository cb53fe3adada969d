"""The claims of the chapter on nonlinear projections, each with its test."""

from gradlearn import GradientDiffusionMap
from gradlearn.compendium import Finding


def follows_the_roll(correlations, height):
    default = GradientDiffusionMap(None).n_neighbors
    for tall, rows in correlations.query("best").groupby("height", sort=False):
        means = rows.pivot_table("correlation", "neighbours", "method")
        own, rivals = means["Outer-product map"], means.drop(columns="Outer-product map").max()
        yield Finding(
            f"On a roll of height {tall:g}, the outer-product map follows the roll where the other "
            "maps do not",
            f"Its rank correlation with the position is {own[default]:.3f} at the default "
            f"settings, and {own.min():.2f} at its worst width.",
            holds=own[default] > 0.9 > rivals.max(),
            baseline="At their best settings, the plain map has "
            f"{rivals['Plain diffusion map']:.2f} and the pointwise map "
            f"{rivals['Pointwise map']:.2f}.",
            published="The paper reports that its pointwise map finds the position, and the "
            "plain map the height."
            if tall == 70
            else "",
            key=tall == height,
        )
