"""The process that reads PDFs for `pdf`.

A request is a line "SIZE SECONDS" and then the file. The answer is a line of JSON, with either a
text and a title, or a reason.
"""

import contextlib
import json
import re
import resource
import signal
import sys

import pypdfium2 as pdfium

MAX_PAGES = 20_000
MAX_CHARACTERS = 50_000_000
MAX_MEMORY_BYTES = 2 << 30
MAX_LINE_AS_TITLE = 200

_LOCKED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
_BROKEN_WORD = "\ufffe"  # PDFium's mark for a hyphen at the end of a line
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0e-\x1f]")  # what a glyph without a meaning becomes
_PLACEHOLDER = re.compile(r"untitled|.*\.(docx?|dvi|indd|odt|pdf|pptx?|ps|rtf|tex|xlsx?)", re.I)


def read(body: bytes) -> dict[str, str]:
    try:
        with pdfium.PdfDocument(body) as document:
            return _read_document(document)
    except pdfium.PdfiumError as error:
        return {"reason": "PDF needs a password" if error.err_code in _LOCKED else "damaged PDF"}
    except MemoryError:
        return {"reason": "PDF too complex to read"}


def _read_document(document: pdfium.PdfDocument) -> dict[str, str]:
    if len(document) > MAX_PAGES:
        return {"reason": f"PDF of over {MAX_PAGES:,} pages"}
    texts, size = [], 0
    for number in range(len(document)):
        with contextlib.suppress(pdfium.PdfiumError):  # one damaged page spoils no other
            texts.append(_page_text(document, number))
            size += len(texts[-1])
        if size > MAX_CHARACTERS:
            return {"reason": f"PDF of over {MAX_CHARACTERS:,} characters"}
    text = _CONTROLS.sub(" ", "\n".join(texts)).replace(_BROKEN_WORD, "").strip()
    if not text:
        return {"reason": "PDF without text (scanned?)" if texts else "damaged PDF"}
    return {"text": text, "title": _title(document, text)}


def _page_text(document: pdfium.PdfDocument, number: int) -> str:
    with contextlib.closing(document[number]) as page:
        return str(page.get_textpage().get_text_range())


def _title(document: pdfium.PdfDocument, text: str) -> str:
    with contextlib.suppress(UnicodeError):
        title = _CONTROLS.sub(" ", document.get_metadata_value("Title")).strip()
        if title and not _PLACEHOLDER.fullmatch(title):
            return title
    return text[:MAX_LINE_AS_TITLE].splitlines()[0]


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the owner ends us
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError):  # a lower limit is in force, or the system has none
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    while request := sys.stdin.buffer.readline():
        size, seconds = request.split()
        signal.setitimer(signal.ITIMER_PROF, float(seconds))  # its signal ends the process
        print(json.dumps(read(sys.stdin.buffer.read(int(size)))), flush=True)


if __name__ == "__main__":
    serve()
