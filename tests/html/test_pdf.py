import random
import zlib

import pytest

from tests.html.reading import read, reason
from webmill.html import pdf
from webmill.html.errors import UnreadableError

PDF = "application/pdf"


def stream(content, entries=b""):
    packed = zlib.compress(content)
    head = b"<<%s/Filter/FlateDecode/Length %d>>" % (entries, len(packed))
    return head + b"stream\n" + packed + b"\nendstream"


def lines(*texts):
    return b"BT /F 12 Tf 14 TL 50 700 Td " + b"".join(b"(%s)'" % text for text in texts) + b" ET"


def make_pdf(content, title=b"()", pages=1, trailer=b"", forms=()):
    """Pages that all show the same content. Forms are named /X6, /X7 and so on."""
    names = b"".join(b"/X%d %d 0 R" % (n, n) for n in range(6, 6 + len(forms)))
    font = b"/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>"
    resources = b"/Resources<<%s/XObject<<%s>>>>" % (font, names)
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%s]>>" % (pages, b"3 0 R " * pages),
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R%s>>" % resources,
        stream(content),
        b"<</Title%s>>" % title,
        *(stream(form, b"/Subtype/Form/BBox[0 0 9 9]" + resources) for form in forms),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%%PDF-1.4\n%strailer<</Root 1 0 R/Info 5 0 R%s>>\n%%%%EOF" % (body, trailer)


@pytest.mark.parametrize("content_type", [PDF, "", "application/octet-stream", "text/html"])
def test_text_and_title(content_type):
    page = read(make_pdf(lines(b"caf\xe9 light-", b"house", b"keeper"), b"(Log)", 2), content_type)
    assert page["text"] == "café lighthouse\nkeeper\ncafé lighthouse\nkeeper"
    assert page["title"] == "Log"


@pytest.mark.parametrize("title", [b"()", b"(Microsoft Word - draft2.docx)", b"<FEFFD800>"])
def test_the_first_line_stands_in_for_a_title(title):
    assert read(make_pdf(lines(b"Tides", b"of May"), title), PDF)["title"] == "Tides"


def test_reasons():
    secret = b"<%s>" % (b"ab" * 32)
    lock = b"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O%s/U%s>>" % (secret, secret)
    assert reason(make_pdf(lines(b"a"), trailer=lock), PDF) == "PDF needs a password"
    assert reason(make_pdf(b"0 0 9 9 re f"), PDF) == "PDF without text (scanned?)"
    assert reason(make_pdf(lines(b"a"), pages=20_001), PDF) == "PDF of over 20,000 pages"
    assert reason(make_pdf(lines(b"a"))[:90], PDF) == reason(b"", PDF) == "damaged PDF"


def test_a_file_that_never_ends_is_stopped_and_the_next_is_read(monkeypatch):
    monkeypatch.setattr(pdf, "MAX_SECONDS", 0.2)
    forms = [b"/X%d Do " % (number + 1) * 10 for number in range(6, 18)]
    assert reason(make_pdf(b"/X6 Do", forms=forms), PDF) == "PDF takes too long to read"
    assert read(make_pdf(lines(b"next")), PDF)["text"] == "next"


def test_damage_anywhere_gives_text_or_a_reason():
    rng, whole, outcomes = random.Random(1), make_pdf(lines(b"word"), b"(T)", 2), set()
    for _ in range(300):
        body = bytearray(whole)
        body[rng.randrange(len(body))] = rng.randrange(256)
        try:
            outcomes.add(pdf.read_pdf(bytes(body))[0])
        except UnreadableError as error:
            outcomes.add(str(error))
    assert {"word\nword", "damaged PDF"} <= outcomes
    assert "PDF too complex to read" not in outcomes
