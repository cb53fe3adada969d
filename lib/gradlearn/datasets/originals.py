"""The full-size files, which are downloaded and not redistributed."""

import shutil
import warnings
from collections.abc import Iterable
from pathlib import Path

from gradlearn import _manifest

HOST = "https://raw.githubusercontent.com"
GOLUB = "MATHYAM-THEJASREE/Classification-of-AML-and-ALL/1f8215665bca1bc7ab2867132866bde2eca41dd1"
OPPAR = "DavisLaboratory/oppar/c11682b2576b0df14d3372da60a21d903c1be61d/data"
GSEA = "GSEA-MSigDB/GSEA_R/b49beee596ec188deaf62cb3d40d1c7c006af347/inst/extdata"
OOMPA = "cran/oompaData/87ec7feeb62b7c0700eb292626d4de2e483b4844/data"
ATHENA = "mathLab/ATHENA/d8f48680e035a4d51d51c1883932b46fd0bd8da8/tests/data"

# File name: (folder on the host, SHA-256).
ORIGINALS = {
    "data_set_ALL_AML_train.csv": (
        GOLUB,
        "df442daf35e5fb6230ee06a1fce0f4f9d8de9b8f0e325c61ed50ab79f43dbd01",
    ),
    "data_set_ALL_AML_independent.csv": (
        GOLUB,
        "d89649c714ae356ff3f9ea79aef024e3932096d71b72600592c0baaef830de6c",
    ),
    "actual.csv": (GOLUB, "af291eced4116e257af0b73043e83b55d9b42f0d815440a4c5bc72424d2f44e1"),
    "Tomlins.RData": (OPPAR, "e9afb917c17e78f35b72149f4023b2c4a5396831b888e05360fd2c040be6079a"),
    "h.all.v7.0.symbols.gmt": (
        GSEA,
        "4803c09aae50bbd96d53fc681bd5545a4c89278993c15145dd7b7c994f893516",
    ),
    "expression.data.rda": (
        OOMPA,
        "70f747663cfcf6ac7d163b6fa6f00735caa9dc54c86236531089cafaa83dca24",
    ),
    "clinical.info.rda": (
        OOMPA,
        "41a93ba7aec13e623ead4d04a03ca28eaa7f413d048140d67fbb0c9ebd4d9954",
    ),
    "gene.info.rda": (OOMPA, "0548a5f233b1d5da7499d34a64578ec4fbd475a445f8382b5ebfd86b2290bf8f"),
    "naca0012.txt": (ATHENA, "a1f92a7335dc40824d4aa39185835fb47ed57e5504e97ec81fe91b1cbcca4310"),
}
LAPOINTE = ("expression.data.rda", "clinical.info.rda", "gene.info.rda")
# Without one of these a chapter lacks only a section.
OPTIONAL = dict.fromkeys(LAPOINTE, "second prostate cohort") | {"naca0012.txt": "aerofoil"}


def fetch_originals(
    folder: str | Path,
    source: str | Path | None = None,
    *,
    names: Iterable[str] | None = None,
    timeout: float = 30,
) -> Path:
    """Put the original files in ``folder``, each checked against its SHA-256, and return it.

    A file that is already there and intact is kept. A failure leaves no partial file.

    Parameters
    ----------
    source : folder or URL, optional
        Where to take the files from, by name, in place of their public origin.
    names : iterable of str, optional
        The files wanted. By default all, and then it is only a warning if the aerofoil's or
        those of Lapointe's cohort cannot be had.
    timeout : float
        Seconds to wait for a server's answer.

    Raises
    ------
    OSError
        If a file cannot be had or has the wrong checksum.
    """
    import pooch  # in a notebook, its progress bar warns as soon as it is imported

    folder = Path(folder).expanduser()
    local = bool(source) and not str(source).startswith(("http://", "https://"))
    downloader = _copy if local else pooch.HTTPDownloader(timeout=timeout)
    for name in ORIGINALS if names is None else names:
        origin, checksum = ORIGINALS[name]
        address = f"{str(source or f'{HOST}/{origin}').rstrip('/')}/{name}"
        try:
            pooch.retrieve(address, f"sha256:{checksum}", name, folder, downloader=downloader)
        except OSError as error:
            message = (
                f"Could not get {address} ({type(error).__name__}). Put the files listed in "
                "data/README.md in a folder and name it as `originals` in config.yaml."
            )
            if names is not None or name not in OPTIONAL:
                raise OSError(message) from error
            warnings.warn(f"The {OPTIONAL[name]} is left out. {message}", stacklevel=2)
        except ValueError as error:
            raise OSError(_wrong_checksum(address, checksum)) from error
    return folder


def original(folder: str | Path, name: str) -> Path:
    """Return the path of an intact original. A copy saved again may be misread, so is refused."""
    path, checksum = Path(folder, name).expanduser(), ORIGINALS[name][1]
    if not path.is_file():
        raise FileNotFoundError(f"{path} is missing. `fetch_originals` downloads it.")
    if _manifest.checksum(path) != checksum:
        raise OSError(_wrong_checksum(path, checksum))
    return path


def _wrong_checksum(address: str | Path, checksum: str) -> str:
    return (
        f"{address} has the wrong checksum and was not used: it is damaged, or was saved again "
        f"by another program. The original's SHA-256 is {checksum}."
    )


def _copy(address: str, target: str, _: object) -> None:
    shutil.copyfile(Path(address).expanduser(), target)
