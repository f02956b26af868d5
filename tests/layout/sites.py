"""Generated sites whose markup marks nothing."""

import random

import pyarrow as pa

from webmill.html.parser import Pages
from webmill.refresh.origins import stamp

SYLLABLES = [consonant + vowel for consonant in "bdklmnrst" for vowel in "aeiou"]
MENU = "<ul><li><a href=/>Home</a><li><a href=/n>News</a><li><a href=/c>Contact</a></ul>"
NOTICE = "<div>Printed on recycled electrons by the Quayside Press.</div>"


def prose(seed, words=40):
    rng = random.Random(str(seed))
    return " ".join("".join(rng.choices(SYLLABLES, k=3)) for _ in range(words)) + "."


def framed(content, menu=MENU, notice=NOTICE):
    return f"<div>{menu}</div><div>{content}</div>{notice}"


def documents(pages, urls=None):
    urls = urls or [f"http://site.test/{number:03d}" for number in range(len(pages))]
    parsed = Pages()
    for html, url in zip(pages, urls, strict=True):
        parsed.add_html(html, url)
    return stamp(parsed.table().append_column("id", pa.array(urls)).append_column("url", [urls]))
