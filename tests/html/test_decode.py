import codecs
import gzip
import random
import sys
from pathlib import Path

import pytest

from tests.html.reading import URL, read, reason, rows
from webmill.html.decode import decode_html
from webmill.html.parser import READABLE_TYPES, Pages, UnreadableError

CASES = Path(__file__).parents[3] / "shared/data/formats/encoding"


@pytest.mark.parametrize(
    ("body", "content_type", "text"),
    [
        ("\ufeffsmörgås".encode(), "text/html; charset=koi8-r", "smörgås"),
        (b"man\x9cuvre", "text/html; charset=iso-8859-1", "manœuvre"),
        ('<meta charset="shift_jis">灯台'.encode("shift_jis"), "text/html", "灯台"),
        ("<meta charset=shift_jis>маяк".encode("koi8-r"), "text/html;charset=KOI8-R", "маяк"),
        ("<p>灯台".encode("utf-16"), "text/html", "灯台"),
        ("灯台".encode("utf-16"), "text/plain", "灯台"),
        ("\ufeff灯台".encode(), "text/plain", "灯台"),
        ("灯台 light".encode("utf-16-le"), "text/plain; charset=utf-16le", "灯台 light"),
        ("<p>a lighthouse".encode("utf-16-be"), "text/html; charset=UTF-16BE", "a lighthouse"),
        ("<meta charset=koi8-r> é".encode(), "text/plain", "<meta charset=koi8-r> é"),
        ("é".encode(), "text/html; charset=hex", "é"),
        (b"a", "text/plain; charset=x-user-defined", "a"),
        (b"cut<META", "text/html", "cut"),
        (b"padded" + bytes(4000), "text/html", "padded"),
    ],
    ids=range(14),
)
def test_charsets(body, content_type, text):
    assert read(body, content_type)["text"] == text


@pytest.mark.parametrize("content_type", ["text/html", "text/plain", "text/markdown", ""])
def test_binary_data_is_refused(content_type):
    noise = random.Random(1).randbytes(5000)
    program = Path(sys.executable).read_bytes()[:100_000]
    for body in noise, gzip.compress(noise[:200]), b"<html><p>start" + noise, program:
        assert reason(body, content_type) == "binary data, not text"


def test_any_bytes_give_a_page_or_a_reason():
    parts = b"""<meta <META charset= content= http-equiv=content-type " ' > / <!-- <?xml encoding=
        utf-16 iso-2022-kr big5 \xff\xfe \xef\xbb\xbf \x81 \x1b$B \0 <a href= --- title: # [a](b)"""
    rng, pages, added = random.Random(1), Pages(), 0
    for _ in range(5000):
        body = b"".join(rng.choices([*parts.split(), b" ", b"\n", b"x" * 1019], k=rng.randrange(9)))
        charset = rng.choice(["", "", "utf-16", "iso-2022-kr", "idna", '"', "\udcff", "é"])
        kind = rng.choice(sorted(kind for kind in READABLE_TYPES if "pdf" not in kind))
        try:
            pages.add(body, f"{kind};charset={charset}", URL)
        except UnreadableError:
            continue
        added += 1
    assert len(rows(pages)) == added > 4000


@pytest.mark.skipif(not CASES.exists(), reason="needs the html5lib encoding cases")
def test_the_public_cases():
    # It reads differently in each encoding, and where none is declared the guess is windows-1252.
    probe, different = " déjà à côté, señor ".encode("cp1252"), []
    for path in sorted(CASES.glob("*.dat")):
        for number, case in enumerate(path.read_bytes().split(b"#data\n")[1:], 1):
            body, label = case.split(b"\n#encoding\n")
            codec = codecs.lookup(label.decode().strip()).name
            if not decode_html(body + probe).endswith(probe.decode(codec, "replace")):
                different.append(f"{path.stem}:{number}")
    # The manual tells the kinds of difference.
    known = "tests1:12 tests1:13 tests1:55 tests1:56 tests1:57 tests2:5 tests2:11"
    assert different == known.split()
