import gzip

import pytest

from webmill.errors import WebmillError
from webmill.evaluation.trec import read_qrels, read_run


@pytest.fixture
def file(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "file.txt").write_text(text, encoding, newline="")
        return str(tmp_path / "file.txt")

    return write


@pytest.mark.parametrize(
    "text",
    [
        "1 0 a 2\n1 0 b%20c 0\n2 0 a -1\n",
        "# made in May\r\n\r\n 1  Q0\ta   2 \r\n1 4.5 b%20c 0.0\r\n2 0 a -1\r\n2 0 a -1",
        "query-id\tcorpus-id\tscore\n1\ta\t2\n1\tb c\t0\n2\ta\t-1\n",
        'query,iteration,doc,grade\n1,0,a,2\n1,0,"b c",0\n,,,\n2,0,a,-1\n',
        "1;0;a;2;\n1;0;b c;0;\n2;0;a;-1;\n",
        '"1"\t"0"\t"a"\t"2"\n"1"\t"0"\t"b c"\t"0"\n"2"\t"0"\t"a"\t"-1"\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_judgements_as_tools_and_spreadsheets_write_them(file, text, encoding):
    assert read_qrels(file(text, encoding)) == {"1": {"a": 2, "b%20c": 0}, "2": {"a": -1}}


def test_a_compressed_run_whose_ids_hold_punctuation(tmp_path):
    path = tmp_path / "run.gz"
    path.write_bytes(
        gzip.compress(b'1 Q0 a,b;c 1 -1e-3 x\n2 Q0 it"s 0 7 x\n1\tQ0\td e\t2\t-2\tx\n')
    )
    assert read_run(str(path)) == {"1": {"a,b;c": -0.001, "d%20e": -2}, "2": {'it"s': 7}}


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_qrels, "", "holds no judgements"),
        (read_qrels, "1 0 a 1\n1 0 7\n", "line 2: expected a query, 0, a .* in 4 columns"),
        (read_qrels, "1 0 a 1\n1 0 b yes\n", "line 2: a grade is a whole number .* not yes"),
        (read_qrels, "1 0 a yes\n1 0 b 1\n", "line 1: a grade"),
        (read_qrels, "1\t0\t\t1\n", "line 1: expected"),
        (read_qrels, "1 0 a 0.5\n", "line 1: a grade"),
        (read_qrels, "1 0 a 99999999999\n", "line 1: a grade"),
        (read_qrels, "1 0 a 1\n1 0 a 0\n", "line 2: a has two grades for query 1"),
        (read_qrels, "1 Q0 a 1 2.5 x\n", "line 1: expected"),
        (read_run, "1 0 a 1\n", "line 1: expected a query, Q0"),
        (read_run, "\n", "holds no hits"),
        (read_run, "1 Q0 a 1 NaN x\n", "line 1: a score is a number, not NaN"),
        (read_run, "1 Q0 a 1 2,5 x\n", "line 1: a score is a number, not 2,5"),
        (read_run, "1 Q0 a 1 2 x\n1 Q0 a 2 1 x\n", "line 2: a is listed twice for query 1"),
    ],
)
def test_a_bad_line_is_named(file, read, text, message):
    with pytest.raises(WebmillError, match=message):
        read(file(text))
