"""Every way of keeping a study gives the same values, or a message that names the cause."""

import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from gradlearn.readers import InputError, read_study
from gradlearn.study.reading import limits

IDS = ["s1", "s2", "s3", "s4"]
GENES = ["TP53", "NA", "MYC"]
VALUES = [[1.5, -2.25, 1200.5], [2.5, 0.75, 3.0], [-0.5, 4.0, 7.25], [3.75, 1.0, 0.5]]
LABELS = ["tumour", "None", "tumour", "None"]
ROWS = """\
id,TP53,NA,MYC,class
s1,1.5,-2.25,1200.5,tumour
s2,2.5,0.75,3,None
s3,-0.5,4,7.25,tumour
s4,3.75,1,0.5,None
"""
COLUMNS = """\
gene,s1,s2,s3,s4
TP53,1.5,2.5,-0.5,3.75
NA,-2.25,0.75,4,1
MYC,1200.5,3,7.25,0.5
"""
SHEET = "age,sample,class\n61,s4,None\n35,s1,tumour\n47,s3,tumour\n52,s2,None\n"
GCT = """\
#1.2
3\t4
Name\tDescription\ts1\ts2\ts3\ts4
TP53\tna\t1.5\t2.5\t-0.5\t3.75
NA\tna\t-2.25\t0.75\t4\t1
MYC\tna\t1200.5\t3\t7.25\t0.5
"""
GCT_WITH_FIELDS = GCT.replace("#1.2\n3\t4", "#1.3\n3\t4\t1\t1").replace(
    "TP53", "class\tna\ttumour\tNone\ttumour\tNone\nTP53"
)
CLS = "4 2 1\n# tumour None\n0 1 0 1\n"
GEO = (
    '!Series_title\t"A study, of sorts"\n\n'
    '!Sample_geo_accession\t"s1"\t"s2"\t"s3"\t"s4"\n'
    '!Sample_characteristics_ch1\t"class: tumour"\t"age: 52"\t"class: tumour"\t"class: None"\n'
    '!Sample_characteristics_ch1\t"age: 35"\t"class: None"\t"age: 47"\t"age: 61"\n'
    "!series_matrix_table_begin\n"
    + COLUMNS.replace("gene", "ID_REF").replace(",", "\t")
    + "!series_matrix_table_end\n"
)


def each_line(text, header, row):
    """Rewrite the header and the rows with format strings."""
    first, *rest = text.splitlines()
    return "\n".join([header.format(first), *(row.format(line) for line in rest)]) + "\n"


@pytest.fixture
def read(tmp_path):
    def read(table, sheet=None, *, name="t.csv", target="class", **options):
        data = table.encode() if isinstance(table, str) else table
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        if sheet is not None:
            options["samples"] = tmp_path / ("s.cls" if "," not in sheet else "s.csv")
            options["samples"].write_text(sheet)
        return read_study(tmp_path / name, target, **options)

    return read


def assert_clean(study):
    assert list(study.X.index) == IDS
    assert list(study.X.columns) == GENES
    assert study.X.to_numpy().tolist() == VALUES
    assert list(study.y) == LABELS
    assert study.task == "classes"


def says(study, words):
    return any(words in note for note in study.notes)


SAME = {
    "clean": (ROWS, None),
    "tabs": (ROWS.replace(",", "\t"), None),
    "spaces": (ROWS.replace(",", " "), None),
    "decimal commas": (ROWS.replace(",", ";").replace(".", ","), None),
    "thousands": (ROWS.replace(",", ";").replace(".", ",").replace("1200", "1.200"), None),
    "quoted thousands": (ROWS.replace("1200.5", '"1,200.5"'), None),
    "windows": ("\ufeff" + ROWS.replace("\n", "\r\n"), None),
    "blank rows": (ROWS.replace("s2", "\n,,,,\n  \ns2"), None),
    "stray spaces": (ROWS.replace(",", " , "), None),
    "trailing separator": (ROWS.replace("\n", ",\n"), None),
    "target's case": (ROWS.replace("class", "Class"), None),
    "minus sign": (ROWS.replace("-", "−"), None),
    "full width": (ROWS.replace("-2.25", "－２．２５"), None),
    "control characters": (
        ROWS.replace("TP53", "\x1b[32mTP53\x1b[0m")
        .replace("None", "None\0")
        .replace("s3", "s3\x1f"),
        None,
    ),
    "title": ("Table S1,,,,\nExported,today\n\n" + ROWS, None),
    "total": (ROWS + "Total,7.25,3.5,1211.25,\n", None),
    "R's short header": (ROWS.removeprefix("id,"), None),
    "row numbers": (
        "," + "".join(f"{line}\n{i}," for i, line in enumerate(ROWS.split()))[:-2],
        None,
    ),
    "text column": (each_line(ROWS, "{},site", "{},Oslo"), None),
    "target row": (COLUMNS + "class,tumour,None,tumour,None\n", None),
    "columns and sheet": (COLUMNS, SHEET),
    "rows and sheet": (ROWS.replace("tumour", "x"), SHEET),
    "ids in another case": (COLUMNS, SHEET.replace(",s", ",S")),
    "longer sheet": (COLUMNS, SHEET + "70,s9,other\n"),
    "description": (each_line(COLUMNS, "about,{}", "some long words,{}"), SHEET),
    "comment": ("# counts, v2\n" + COLUMNS, SHEET),
    "gct": (GCT, CLS),
    "gct and sheet": (GCT, SHEET),
    "cls by name": (GCT, "4 2 1\n# None tumour\ntumour None tumour None\n"),
    "cls from 1": (GCT, "4 2 1\n# None tumour\n1 0 1 0\n"),
    "gct 1.3": (GCT_WITH_FIELDS, None),
    "geo": (GEO, None),
    "geo with more lines": ('!Series_summary\t"a; b"\n' * 300 + GEO, None),
}


@pytest.mark.parametrize("case", SAME)
def test_forms_give_the_clean_result(read, case):
    assert_clean(read(*SAME[case]))


REFUSED = [
    ("", None, "is empty"),
    (ROWS.split()[0], None, "header and no rows"),
    (ROWS.encode("utf-16"), None, "not UTF-8"),
    (ROWS.replace("class", "clas"), None, "did you mean 'clas'"),
    (ROWS.replace("s2,2.5,", "s2,"), None, r"line 3 \('s2'\) has 4 cells"),
    (ROWS.replace("2.5,", "2,5,"), None, "line 3 .* has 6 cells"),
    (ROWS.replace("s2", '"s2').replace("s4", 's4"'), None, "quotation mark"),
    (ROWS.replace("s2", "s1"), None, "repeated sample ids: 's1'"),
    (ROWS.replace("0.75", "<0.1"), None, "line 3, sample 's2', variable 'NA': '<0.1'"),
    (ROWS.replace("0.75", "10²"), None, "'10²' is not a finite number"),
    (ROWS.replace("s1", ",mg,mg,mg,\ns1"), None, "line 2 looks like a row of units"),
    (ROWS.replace("0.75", "1_2"), None, "'1_2' is not a finite number"),
    (ROWS.replace("1200.5", '"1,200"'), None, "'1,200' .*decimal="),
    (ROWS.replace("3,None", "3,"), None, "no 'class' for 1 sample: 's2'"),
    (ROWS.replace("MYC", "class"), None, "'class' 2 times"),
    (ROWS.replace("MYC", ""), None, "column 4 has numbers but no name"),
    (ROWS.replace("None", "tumour"), None, "'tumour' for every sample"),
    ("id;x;class\na;1.234;u\nb;987;v\n", None, "decimals or thousands"),
    ("id\tx\tclass\na\t1,234\tu\nb\t2,987\tv\n", None, "decimals or thousands"),
    ("id,x,copy,class\na,1,1.5,1.5\nb,7,2,2\nc,3,4,4\n", None, "'copy' is a copy of the target"),
    (COLUMNS.replace("s2", "s1"), SHEET, "repeated sample ids: 's1'"),
    (COLUMNS, SHEET + "1,s1,None\n", "repeated sample ids: 's1'"),
    (COLUMNS, SHEET.replace(",s", ",p"), "never joined by position"),
    (each_line(COLUMNS, "{},Length", "{},1500"), SHEET, "'Length'.*drop_unlabelled=True"),
    ("id,1,2,3\n1,5,9,2\n2,7,1,3\n3,4,4,8\n", "id,class\n1,a\n2,b\n3,a\n", "samples_in='rows'"),
    (",x,y\n0,5,9\n1,7,1\n2,4,4\n", ",class\n0,a\n1,b\n2,a\n", "never joined by position"),
    (COLUMNS, CLS, "only label a GCT"),
    (GCT.replace("3\t4", "5\t4"), CLS, "declares 5 rows and 4 samples, but the table has 3"),
    (GCT, "3 2 1\n# a b\n0 1 0\n", "3 labels for 4 samples"),
    (GCT, CLS.replace("4 2", "4 3"), "declares 4 samples in 3 classes"),
    (GEO.rsplit("MYC")[0], None, "incomplete"),
    (GEO.split("TP53")[0] + "!series_matrix_table_end\n", None, "no measurements"),
]


@pytest.mark.parametrize(("table", "sheet", "cause"), REFUSED, ids=[case[2] for case in REFUSED])
def test_faults_are_named_in_one_line(read, table, sheet, cause):
    with pytest.raises(InputError, match=cause) as error:
        read(table, sheet)
    assert "\n" not in str(error.value)


def test_gzip_and_workbook(read, tmp_path):
    assert_clean(read(GEO, name="GSE1_series_matrix.txt.gz"))
    frame = pd.DataFrame(VALUES, IDS, GENES).assign(Class=LABELS)
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame([["Supplement"]]).to_excel(book, sheet_name="Cover", index=False)
        frame.to_excel(book, sheet_name="Data", startrow=2)
        frame.assign(MYC=9).to_excel(book, sheet_name="Other")
    assert_clean(read_study(tmp_path / "t.xlsx", "class"))
    assert list(read_study(tmp_path / "t.xlsx", "class", sheet="Other").X["MYC"]) == [9] * 4


def test_two_tables_with_calls_and_shuffled_patients(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Description,Accession,3,call,1,call\nfirst gene,g1,30,A,10,P\nother gene,g2,7,A,5,A\n"
    )
    (tmp_path / "b.csv").write_text(
        "Description,Accession,4,call,2,call\nother gene,g2,1,P,6,A\nfirst gene,g1,40,A,20,M\n"
    )
    (tmp_path / "s.csv").write_text("patient,cancer\n1,ALL\n2,ALL\n3,AML\n4,AML\n")
    tables = [tmp_path / "a.csv", tmp_path / "b.csv"]
    study = read_study(tables, "cancer", samples=tmp_path / "s.csv")
    assert study.X["g1"].to_dict() == {"3": 30, "1": 10, "4": 40, "2": 20}
    assert study.y.to_dict() == {"3": "AML", "1": "ALL", "4": "AML", "2": "ALL"}
    assert study.descriptions.to_dict() == {"g1": "first gene", "g2": "other gene"}
    with pytest.raises(InputError, match="repeated sample ids"):
        read_study([tables[0], tables[0]], "cancer", samples=tmp_path / "s.csv")


@pytest.mark.parametrize(
    ("name", "cells", "is_id"),
    [
        ("x", ["3", "1", "4", "2"], True),
        ("x", ["a", "b", "c", "d"], True),
        ("patient", ["1007", "23", "560", "88"], True),
        ("No", ["1007", "23", "560", "88"], True),
        ("NO", ["0.5", "1.5", "2.5", "3.5"], False),
        ("x", ["1007", "23", "560", "88"], False),
        ("x", ["0.5", "1.5", "2.5", "3.5"], False),
    ],
)
def test_first_column_is_an_id_or_a_variable(read, name, cells, is_id):
    frame = pd.DataFrame({name: cells, "g": [5, 2, 9, 4], "class": LABELS})
    study = read(frame.to_csv(index=False))
    assert (name not in study.X) == is_id
    assert says(study, f"named in column '{name}'" if is_id else "are numbered")


@pytest.mark.parametrize(
    ("cells", "stated", "task"),
    [
        ([34, 51, 67] * 3, None, "number"),
        ([1, 2, 3] * 3, None, "classes"),
        ([1, 2, 3] * 3, "number", "number"),
        ([34, 51, 67] * 3, "classes", "classes"),
        ([0, 1, 1] * 3, None, "classes"),
        (["NA", "nan", "EU"] * 3, None, "classes"),
    ],
)
def test_task(read, cells, stated, task):
    study = read(pd.DataFrame({"x": np.arange(9) ** 2 / 7, "class": cells}).to_csv(), task=stated)
    assert study.task == task
    assert list(study.y) == (cells if task == "number" else list(map(str, cells)))


def test_a_word_among_ages_is_not_a_class(read):
    table = pd.DataFrame({"x": np.arange(9) / 7, "class": [*range(40, 48), "unknown"]}).to_csv()
    with pytest.raises(InputError, match="'8' has 'unknown'"):
        read(table)


def test_spellings_of_a_label(read):
    table = ROWS.replace("7.25,tumour", "7.25,TUMOUR") + "s5,1,2,3,tumour\n"
    merged = read(table)
    assert list(merged.y) == [*LABELS, "tumour"]
    assert says(merged, "'TUMOUR' as other spellings")
    assert list(read("id,x,class\na,1,Aa\nb,2,AA\nc,5,aa\n").y) == ["Aa", "AA", "aa"]


def test_repeated_genes_are_kept_apart(read):
    study = read(COLUMNS.replace("MYC", "TP53"), SHEET)
    assert list(study.X.columns) == ["TP53", "NA", "TP53 (2)"]
    assert study.X.to_numpy().tolist() == VALUES


def test_options(read):
    assert_clean(read(each_line(COLUMNS, "{},Length", "{},1500"), SHEET, drop="length"))
    assert_clean(read(ROWS + "s5,1,2,3,\n", drop_unlabelled=True))
    assert list(read(ROWS, drop=["T*,na"]).X.columns) == ["MYC"]
    with pytest.raises(InputError, match="drop= names nothing"):
        read(ROWS, drop="BRCA")
    table = "id;x;class\na;1.234;u\nb;987;v\n"
    assert list(read(table, decimal=",").X["x"]) == [1234, 987]
    assert list(read(table, decimal=".").X["x"]) == [1.234, 987]
    assert list(read(GEO, target="AGE").y) == [35, 52, 47, 61]
    assert list(read(GCT, "#numeric\n#dose\n1 2.5 4 8\n", target=None).y) == [1, 2.5, 4, 8]
    paired = read("patient,x,class\n7,1.5,u\n7,2,v\n9,3,u\n9,5,v\n", groups="patient")
    assert (list(paired.groups), list(paired.X.columns)) == (["7", "7", "9", "9"], ["x"])


@pytest.mark.parametrize(("table", "sheet"), [(ROWS, None), (COLUMNS, SHEET), (GEO, None)])
def test_an_option_that_names_nothing_is_not_ignored(read, tmp_path, table, sheet):
    for option in ["id_column", "groups", "drop"]:
        with pytest.raises(InputError, match="'absent'"):
            read(table, sheet, **{option: "absent"})
    with pytest.raises(InputError, match="sheet= is for .xlsx"):
        read_study(tmp_path / "t.csv", "class", sheet="absent")


def test_missing_values_stay_in_place(read):
    study = read(ROWS.replace("0.75", "NA").replace("7.25", ""))
    assert np.argwhere(study.X.isna()).tolist() == [[1, 1], [2, 2]]


def test_a_recoding_of_the_target_is_pointed_out(read):
    study = read("id,x,Age,code,class\na,1.5,40,0,u\nb,2,51,1,v\nc,3,38,0,u\nd,0,66,1,v\n")
    assert says(study, "'code' can be computed from the target")


def test_an_oversized_file_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 10)
    with pytest.raises(InputError, match="limit of 10 cells"):
        read(ROWS)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    seed=st.integers(0, 1000),
    dialect=st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ",")]),
    transposed=st.booleans(),
    order=st.permutations(range(6)),
)
def test_round_trip(tmp_path_factory, seed, dialect, transposed, order):
    folder = tmp_path_factory.mktemp("study")
    values = np.random.default_rng(seed).normal(size=(6, 4)) * [1e-8, 1, 1e3, 1e12]
    X = pd.DataFrame(values, [f"p{i}" for i in range(6)], ["a,b", "c;d", 'e"f', "None"])
    y = pd.Series(list("uvuvvu"), X.index, name="class")
    (X.T if transposed else X).to_csv(folder / "x.txt", sep=dialect[0], decimal=dialect[1])
    y.iloc[list(order)].to_csv(folder / "y.csv")
    study = read_study(folder / "x.txt", "class", samples=folder / "y.csv")
    assert study.X.equals(X)
    assert study.y.equals(y)
