"""The claims of the chapter on inverse regression, each with its test."""

from gradlearn.compendium import Finding


def agrees_with_r(eigenvalues):
    gap = (eigenvalues["eigenvalue"] - eigenvalues["printed_by_r"]).abs().max()
    first = eigenvalues.groupby("method")["eigenvalue"].first()
    yield Finding(
        "SIR and SAVE agree with R to the printed digits",
        f"The first eigenvalues are {first['SIR']:.4f} and {first['SAVE']:.4f}, and none of the "
        f"eight differs from R's by more than {gap:.5f}.",
        holds=gap < 5e-5,
        published="R's `dr` prints 0.9380 and 0.9175.",
    )


def linear_identity(linear_errors):
    most = linear_errors["n"].max()
    final = linear_errors[linear_errors["n"] == most].groupby(["omega", "noise_sd"])["error"].mean()
    between, within = final["between"], final["within"]
    yield Finding(
        "For a linear function, inverse regression gives the outer product",
        f"With {most:,} samples the relative error is {between.min():.3f} to "
        f"{between.max():.3f}, depending on the noise.",
        holds=between.max() < 0.1 < within.min(),
        baseline=f"With Ω read as on the slides it is at least {within.min():.1f}.",
        published="The talk states the identity, with cov(X given Y) for Ω.",
        key=True,
    )


def partition(nonlinear_errors):
    errors = nonlinear_errors.groupby(["method", "n"])["error"].mean()
    cells, whole, learned = errors["SIR in cells"], errors["SIR"], errors["Default fit"]
    yield Finding(
        "Cutting the space into cells recovers what SIR misses, but a learned gradient needs fewer "
        "samples",
        f"The cells' error falls from {cells.iloc[0]:.2f} with {cells.index[0]:,} samples to "
        f"{cells.iloc[-1]:.2f} with {cells.index[-1]:,}. The learned gradient has "
        f"{learned.iloc[0]:.2f} with {learned.index[0]:,}.",
        holds=cells.iloc[-1] < min(cells.iloc[0], whole.iloc[-1]) / 2
        and learned.iloc[0] < cells.iloc[0],
        baseline=f"SIR stays at {whole.iloc[-1]:.2f}.",
        published="The talk states the sum as an equality.",
    )


def wide_data(wide_errors):
    errors = wide_errors.pivot_table("error", "p", "method")
    p = min(errors.index, key=lambda p: abs(p - 100))
    near, widest = errors.loc[p], errors.iloc[-1]
    yield Finding(
        "A ridge rescues SIR where the variables are as many as the samples, but its error keeps "
        "growing with their number",
        f"With {p} variables the subspace error is {near['SIR']:.2f} for SIR and "
        f"{near['SAVE']:.2f} for SAVE. With {widest.name:,} it is {widest['SIR']:.2f} and "
        f"{widest['SAVE']:.2f}.",
        holds=near["SIR"] < min(near["SIR, no ridge"], widest["SIR"]),
        baseline=f"With {p} variables, SIR without a ridge has {near['SIR, no ridge']:.2f} and PCA "
        f"{near['PCA']:.2f}.",
    )
