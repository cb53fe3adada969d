"""What could be misread without a word gives the right values, or a "Check:" with the cause."""

import gzip
import sys

import numpy as np
import pandas as pd
import pytest

from gradlearn._sources import SOURCES
from gradlearn.readers import InputError, read_study
from gradlearn.study.reading import formats, limits
from gradlearn.study.reading.summaries import summary_rows

RNG = np.random.default_rng(0)
IDS = [f"S{i}" for i in range(16)]
STATES = ["ctl", "trt"] * 8
X = pd.DataFrame(RNG.normal(50, 10, (16, 4)).round(1), pd.Index(IDS, name="sample"), [*"ABCD"])
TABLE = X.assign(state=STATES)
COUNTS = pd.DataFrame(RNG.poisson(200, (30, 16)), [f"g{i}" for i in range(30)], IDS)
SHEET = TABLE[["state"]].to_csv()


def gct(counts=COUNTS, **fields):
    table = pd.concat([pd.DataFrame(fields, IDS).T, counts]).rename_axis("id")
    return f"#1.3\n{len(counts)}\t16\t0\t{len(fields)}\n" + table.to_csv(sep="\t")


@pytest.fixture
def read(tmp_path):
    def read(table, sheet=None, target="state", **options):
        (tmp_path / "t.txt").write_text(table if isinstance(table, str) else table.to_csv())
        if sheet is not None:
            options["samples"] = tmp_path / ("s.cls" if target is None else "s.txt")
            options["samples"].write_text(sheet)
        return read_study(tmp_path / "t.txt", target, **options)

    return read


def checks(study):
    return " ".join(note for note in study.notes if note.startswith("Check:"))


def assert_clean(study, expected=X):
    assert study.X.to_dict("split") == expected.to_dict("split")
    assert list(study.y) == STATES
    assert checks(study) == ""


@pytest.mark.parametrize("on_top", [False, True])
@pytest.mark.parametrize("digits", [1, 12])
@pytest.mark.parametrize(
    "rows",
    [
        {"Summe": "sum"},
        {"": "mean"},
        {"Médiane": "median"},
        {"s": "std", "all": "sum"},
        {"a": "mean", "b": "median", "c": "sem", "d": "min", "e": "max", "f": "var"},
    ],
    ids=str,
)
def test_summary_rows_under_any_name(read, rows, digits, on_top):
    summaries = X.agg(list(rows.values())).set_axis(list(rows)).round(digits)
    table = pd.concat([summaries, TABLE] if on_top else [TABLE, summaries])
    assert_clean(read(table))
    assert_clean(read(table.T))


def test_the_summary_that_pandas_describes(read):
    assert_clean(read(pd.concat([TABLE, X.describe()])))


def test_summaries_of_a_count_table(read):
    total = COUNTS.sum().to_frame("library").T
    assert_clean(read(pd.concat([COUNTS, total]), SHEET), COUNTS.T)
    assert_clean(read(pd.concat([COUNTS[:14], total, COUNTS[14:]]), SHEET), COUNTS.T)
    assert_clean(read(COUNTS.assign(baseMean=COUNTS.mean(axis=1)), SHEET), COUNTS.T)
    assert_clean(read(gct(pd.concat([COUNTS, total]), state=STATES)), COUNTS.T)
    assert_clean(read(pd.concat([COUNTS, total]), SHEET, drop="library"), COUNTS.T)


def test_a_target_that_is_a_total_stays(read):
    assert list(read(X.assign(total=X.sum(axis=1)).T, target="total").X) == [*"ABCD"]


def test_summaries_that_values_do_not_show_stop(read):
    means = pd.concat([X, TABLE.groupby("state").mean().add_prefix("Mean of ", axis=0)])
    with pytest.raises(InputError, match="'Mean of ctl', 'Mean of trt' may sum up other lines"):
        read(means, None, "D")
    assert len(read(means, None, "D", drop="Mean*").X) == 16
    assert len(read(means, None, "D", accept="rows").X) == 18
    with pytest.raises(InputError, match="'skew' may sum up"):
        read(pd.concat([X, X.agg(["mean", "skew"])]), target="D")


def test_a_median_of_few_columns_stops(read):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(201, 2)).round(3), columns=[*"AB"])
    table = table.add_prefix("S", axis=0)
    assert len(read(table.rename({"S200": "extra"}), None, "B").X) == 201
    table.loc["Mediana"] = table.median()
    with pytest.raises(InputError, match="'Mediana' may sum up"):
        read(table, None, "B")


DRAWS = {
    "normal": lambda rng, shape: rng.normal(size=shape).round(1),
    "0/1": lambda rng, shape: rng.random(shape) < 0.2,
    "ratings": lambda rng, shape: rng.binomial(4, 0.5, shape),
    "counts": lambda rng, shape: rng.poisson(rng.lognormal(0, 3, (shape[0], 1)), shape),
    "alike": lambda rng, shape: (rng.normal(size=(shape[0], 1)) + rng.normal(0, 0.02, shape)).round(
        1
    ),
}


@pytest.mark.parametrize("kind", DRAWS)
def test_ordinary_rows_are_no_summaries(kind):
    rng = np.random.default_rng(1)
    for shape in rng.integers([4, 2], [60, 20], size=(25, 2)):
        assert summary_rows(DRAWS[kind](rng, shape).astype(float), [""] * shape[0]) == (
            set(),
            set(),
        )


@pytest.mark.parametrize("path", sorted(SOURCES.glob("data/tables/*.gz")), ids=lambda p: p.name)
def test_real_tables_read_as_pandas_reads_them(path):
    expected = pd.read_csv(path)
    study = read_study(path, expected.columns[-1])
    np.testing.assert_allclose(study.X, expected.iloc[:, :-1], rtol=1e-12)
    assert checks(study) == ""


@pytest.mark.parametrize(
    "names",
    [
        ["__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned"],
        ["no_feature", "alignment_not_unique"],
        ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"],
        ["Unassigned_NoFeatures"],
    ],
)
def test_counters_are_no_genes(read, names):
    table = pd.concat([(COUNTS[: len(names)] * 999).set_axis(names), COUNTS])
    assert_clean(read(table, SHEET), COUNTS.T)
    assert_clean(read(table.T, SHEET), COUNTS.T)


@pytest.mark.parametrize("code", ["[Not Available]", "[Discrepancy]", "--", "'--", "-", "—"])
def test_codes_of_clinical_exports(read, code):
    table = TABLE.astype(str)
    table.loc["S3", "B"] = table.loc["S5", "state"] = code
    with pytest.raises(InputError, match="no 'state' for 1 sample: 'S5'.* is a class"):
        read(table)
    study = read(table, accept="codes")
    assert np.argwhere(study.X.isna()).tolist() == [[3, 1]] and study.y["S5"] == code
    assert "S5" not in read(table, drop_unlabelled=True).X.index
    assert "S3" not in read(table, target="B", drop_unlabelled=True).X.index
    with pytest.raises(InputError, match="groups='state' has no value for 'S5'"):
        read(table, target="A", groups="state")


@pytest.mark.parametrize("labels", [["+", "-"], ["ER+", "-"], ["[0, 10]", "[11, 20]"]])
def test_labels_that_only_look_like_codes(read, labels):
    study = read(X.assign(state=labels * 8), drop_unlabelled=True)
    assert (list(study.y), checks(study)) == (labels * 8, "")


def test_numeric_codes(read):
    counts = COUNTS.copy()
    counts.iloc[2, 3] = -666
    study = read(gct(counts, dose=[-666.0, 1.5, 3, 9] * 4), target="dose", drop_unlabelled=True)
    assert (study.y.min(), list(study.X.isna().stack().pipe(lambda s: s.index[s]))) == (
        1.5,
        [("S3", "g2")],
    )
    counts.iloc[5, 5] = -540
    assert read(gct(counts, state=STATES), accept="codes").X.loc["S3", "g2"] == -666


SHUFFLED = RNG.permutation(np.arange(40, 60))[:16]


@pytest.mark.parametrize(
    ("name", "cells", "is_variable", "is_doubted"),
    [
        ("age", SHUFFLED, True, False),
        ("Day", range(1, 17), True, False),
        ("pulse", SHUFFLED, False, True),
        ("pulse", [*SHUFFLED[1:], SHUFFLED[1]], True, False),
        ("cases", SHUFFLED**2, False, True),
        ("case", [0, 0, 1, 1] * 4, True, False),
        ("Obs", range(1, 17), False, False),
        ("StudyID", SHUFFLED**3, False, False),
        ("MRN", SHUFFLED**3, False, False),
        ("SEQN", 73557 + np.sort(SHUFFLED) ** 2, True, True),
        ("chart", 4_000_000 + SHUFFLED**3, True, False),
    ],
)
def test_an_id_or_a_variable(read, name, cells, is_variable, is_doubted):
    table = TABLE.set_axis(pd.Index(cells, name=name))
    study = read(table)
    assert (name in study.X, repr(name) in checks(study)) == (is_variable, is_doubted)
    if name == "pulse":
        assert list(read(table, id_column="none").X[name]) == list(cells)


@pytest.mark.parametrize("numbers", [range(1, 17), SHUFFLED**2])
def test_row_numbers_of_r(read, numbers):
    def written(frame, **options):
        return frame.reset_index().set_axis(numbers).to_csv(sep="\t", **options)

    assert_clean(read(written(TABLE, index_label=False)))
    assert_clean(read(written(TABLE)))
    assert_clean(read(written(X), written(TABLE[["state"]], index_label=False)))


@pytest.mark.parametrize(
    "above",
    [
        ",gene,gene,gene,gene,clinical\n",
        "Who,Genes,,Proteins,,Outcome\n",
        "Table 2,,,,,\n,panel,panel,panel,panel,outcome\n,a,a,b,b,c\n",
        "#Identifier,a,b,c,d,State\n#Id,An a,A b,A c,A d,The state\n"
        "#STRING,NUMBER,NUMBER,NUMBER,NUMBER,STRING\n#1,1,1,1,1,1\n",
    ],
)
def test_rows_above_the_header(read, above):
    assert_clean(read(above + TABLE.to_csv()))


def test_headers_of_other_programs(read):
    banded = TABLE.set_axis(pd.MultiIndex.from_arrays([[*"ggggc"], TABLE.columns]), axis=1)
    assert_clean(read(banded))
    assert_clean(read("#" + TABLE.to_csv()))
    assert_clean(read(X, "#Identifier,State\n#Id,A state\n#STRING,STRING\n#1,1\n" + SHEET))
    assert_clean(read(X, "#SampleID,state\n#q2:types,categorical\n" + SHEET.partition("\n")[2]))
    assert_clean(read("," + ",".join(STATES) + "\n" + COUNTS.to_csv(), SHEET), COUNTS.T)
    portal = COUNTS.assign(Entrez_Gene_Id=range(70, 100)).iloc[:, [16, *range(16)]]
    assert_clean(read(portal.rename_axis("Hugo_Symbol"), SHEET), COUNTS.T)


def test_true_and_false(read):
    flags = np.arange(16) % 3 == 0
    table = TABLE.assign(mutated=np.where(flags, "TRUE", "false"))
    for study in [read(table), read(table.T)]:
        assert_clean(study, X.assign(mutated=flags * 1.0))
    assert list(read(X.assign(state=flags)).y) == list(map(str, flags))
    assert_clean(read((COUNTS > 200), SHEET), (COUNTS.T > 200) * 1.0)
    assert_clean(read(COUNTS.assign(variable=COUNTS["S0"] > 200), SHEET), COUNTS.T)


@pytest.mark.parametrize(
    ("lines", "first", "task", "is_doubted"),
    [
        ("16 2 1\n# Tumor Normal\n" + "normal TUMOR " * 8, "Normal", "classes", False),
        ("16 2 1\n# Tumor Normal\n" + "normal T " * 8, "Normal", "classes", True),
        ("16 2 1\n# Tumor Normal\n" + "N T " * 8, "Tumor", "classes", True),
        ("16 4 1\n# 0 24 48 96\n" + "0 1 2 3 " * 4, "0", "classes", False),
        ("#numeric\n#dose\n" + "1 2 3 4 " * 4, 1, "number", False),
    ],
)
def test_what_cls_declares(read, lines, first, task, is_doubted):
    study = read(gct(), lines, None)
    assert (study.y.iloc[0], study.task, bool(checks(study))) == (first, task, is_doubted)
    assert read(gct(), lines, None, task="classes").task == "classes"


@pytest.mark.parametrize("target", ["state", "state:ch1", "!Sample_source_name_ch1"])
def test_a_series_matrix_without_a_table_as_the_sheet(read, target):
    accessions = [f"GSM{i}" for i in range(16)]
    rows = [
        ["!Sample_title", *IDS],
        ["!Sample_geo_accession", *accessions],
        ["!Sample_source_name_ch1", *STATES],
        ["!Sample_characteristics_ch1", *(f"state: {state}" for state in STATES)],
        ["!series_matrix_table_begin"],
        ["ID_REF", *accessions],
        ["!series_matrix_table_end"],
    ]
    assert_clean(read(COUNTS, "\n".join(map("\t".join, rows)), target), COUNTS.T)


@pytest.mark.parametrize("order", [["counts", "samples"], ["samples", "counts"]])
def test_two_sheets_of_one_workbook(tmp_path, order):
    pages, path = {"counts": COUNTS, "samples": TABLE[["state"]]}, tmp_path / "a.xlsx"
    with pd.ExcelWriter(path) as book:
        for title in order:
            pages[title].to_excel(book, sheet_name=title)
    for options in [{"samples": path}, {"samples": path, "sheet": "counts"}, {"sheet": "counts"}]:
        assert_clean(read_study(path, "state", **options), COUNTS.T)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8"])
def test_encoding(tmp_path, encoding):
    named = X.rename(columns={"A": "µg"})
    mark = "\ufeff" * (encoding == "utf-8")
    (tmp_path / "t.csv").write_bytes((mark + named.to_csv()).encode(encoding))
    (tmp_path / "s.gz").write_bytes(gzip.compress(SHEET.encode(encoding)))
    options = {"tables": tmp_path / "t.csv", "target": "state", "samples": tmp_path / "s.gz"}
    assert_clean(read_study(**options, encoding=encoding), named)
    with pytest.raises(InputError, match="not ascii text: add encoding="):
        read_study(**options, encoding="ascii")
    with pytest.raises(InputError, match="encoding='ansii' is unknown"):
        read_study(**options, encoding="ansii")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.RData", "is not read"),
        ("a.rds.gz", "is not read"),
        ("a.parquet", ".parquet is not read"),
        ("a.xls", ".xls is not read"),
        ("a.h5ad", "needs the package anndata"),
    ],
)
def test_binary_formats_are_named(tmp_path, monkeypatch, name, cause):
    monkeypatch.setitem(sys.modules, "anndata", None)
    (tmp_path / name).write_bytes(b"\xd0\xcf\x11\xe0")
    with pytest.raises(InputError, match=cause):
        read_study(tmp_path / name, "state")


def test_text_that_is_called_xls(tmp_path):
    TABLE.to_csv(tmp_path / "a.xls", sep="\t")
    assert_clean(read_study(tmp_path / "a.xls", "state"))


def test_hints(read):
    with pytest.raises(InputError, match="no table was given"):
        read_study([], "state")
    with pytest.raises(InputError, match=r"'-Inf' .*\(it may come from the logarithm of 0[^(]*$"):
        read(TABLE.to_csv().replace(str(X.iloc[0, 1]), "-Inf"))


def test_last_rows_count_by_their_names(read):
    typed = pd.DataFrame(7.5, ["Average", "SD", "n"], X.columns)
    assert_clean(read(pd.concat([TABLE, typed])))
    genes = COUNTS.rename(index={"g29": "MAX"})
    assert_clean(read(pd.concat([genes, genes[:1].set_axis(["Total"]) * 7]), SHEET), genes.T)


def summed(rows, statistic, name):
    return rows.agg([statistic]).set_axis([name])


@pytest.mark.parametrize(
    "pieces",
    [
        [summed(X, "sum", "alle"), X, summed(X, "mean", "Mittel")],
        [X[:5], summed(X, "median", "Mitte"), X[5:]],
        [
            X[:8],
            summed(X[:8], "mean", "A"),
            X[8:],
            summed(X[8:], "mean", "B"),
            summed(X, "sum", "C"),
        ],
        [X, summed(X, "sum", "a"), summed(pd.concat([X, summed(X, "sum", "a")]), "mean", "b")],
    ],
    ids=["both ends", "middle", "subtotals", "mean over a total"],
)
def test_scattered_summaries(read, pieces):
    assert_clean(read(pd.concat(pieces), SHEET))


def test_bands_that_only_the_target_or_the_numbering_gives_away(read):
    assert_clean(read("Who,Gene 1,Gene 2,Gene 3,Gene 4,Outcome\n" + TABLE.to_csv()))
    numbered = COUNTS.rename(columns=lambda name: name[1:])
    text = "," + ",".join(STATES) + "\n" + numbered.to_csv()
    assert_clean(read(text, SHEET.replace("S", "")), numbered.T)


def test_the_table_of_featurecounts(read):
    about = pd.DataFrame(
        {"Chr": "X", "Start": 5, "End": 90, "Strand": "+", "Length": 86}, COUNTS.index
    )
    text = '# Program:featureCounts; Command:"-a" "x"\n' + about.join(COUNTS).to_csv(sep="\t")
    assert_clean(read(text, SHEET), COUNTS.T)


def test_censored_times_are_refused(read):
    with pytest.raises(InputError, match="censored times .* event="):
        read(X.assign(state=[f"{i + 5}{'+' * (i % 2)}" for i in range(16)]))
    assert read(X.assign(state=["0", "1+", "2+", "3+"] * 4)).y.nunique() == 4


def test_a_soft_file_is_named(read):
    with pytest.raises(InputError, match="GEO SOFT file"):
        read("^DATABASE = GeoMiame\n^SERIES = GSE1\n!Series_title = x\n")


@pytest.mark.parametrize("corner", ["", "unit", "-", "(text)"])
@pytest.mark.parametrize("label", ["", "class"])
def test_a_row_of_units_is_named(read, corner, label):
    lines = X.assign(state=["a", "b"] * 8).to_csv(index_label="id").splitlines()
    lines.insert(1, f"{corner},mg/dL,%,10^9/L,,{label}")
    with pytest.raises(InputError, match="looks like a row of units"):
        read("\n".join(lines), None)


@pytest.mark.parametrize(
    ("limit", "most", "cause"),
    [
        ("MAX_SAMPLES", 16, "15 samples"),
        ("MAX_VARIABLES", 4, "3 variables"),
        ("MAX_SHORTER_SIDE", 4, "3 for the lesser"),
    ],
)
@pytest.mark.parametrize("transposed", [False, True])
def test_limits_are_met_before_parsing(read, monkeypatch, limit, most, cause, transposed):
    table = pd.concat([pd.Series(["a", "b"] * 8, X.index, name="state"), X], axis=1)
    text = "a title\n" + (table.T if transposed else table).to_csv() + "\n,,\n"
    monkeypatch.setattr(limits, limit, most)
    assert read(text, None, limited=True).X.shape == (16, 4)
    monkeypatch.setattr(limits, limit, most - 1)
    assert read(text, None).X.shape == (16, 4)
    monkeypatch.delattr(formats, "grid_of")
    with pytest.raises(InputError, match=f"the limit is {cause}"):
        read(text, None, limited=True)


def test_a_band_of_headings_counts_towards_no_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SAMPLES", 16)
    monkeypatch.setattr(limits, "MAX_VARIABLES", 4)
    text = pd.concat({"blood": TABLE}, axis=1).to_csv()
    assert read(text, None, limited=True).X.shape == (16, 4)


def test_a_rating_in_the_first_column_is_no_summary(read):
    table = TABLE.set_axis(pd.Index(["poor", "good", "good", "average"] * 4, name="rating"))
    assert list(read(table).X["rating=average"]) == [0, 0, 0, 1] * 4
