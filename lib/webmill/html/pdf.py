"""The title and text of a PDF."""

import pypdfium2 as pdfium

from webmill.html.errors import UnreadableError


def read_pdf(body: bytes) -> tuple[str, str]:
    try:
        with pdfium.PdfDocument(body) as document:
            text = "\n".join(page.get_textpage().get_text_range() for page in document)
            return document.get_metadata_value("Title"), text
    except pdfium.PdfiumError:
        raise UnreadableError("damaged PDF") from None
