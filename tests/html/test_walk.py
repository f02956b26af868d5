"""The walk against a plain one over selectolax's own nodes, from a parse of the whole page."""

import random
import re
from pathlib import Path

import numpy as np
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from tests.html.reading import URL, rows
from webmill import urls
from webmill.html import elements, walk
from webmill.html.attributes import new_memo
from webmill.html.boxes import BOX
from webmill.html.extract import room_for
from webmill.html.parser import Pages
from webmill.html.tree import TreeBuilder
from webmill.text.fields import Field

ASCII_SPACE = "".join(map(chr, range(33)))


class PlainWalk:
    def __init__(self, html, url):
        self.characters, self.links = [], []  # (character, field) and [reference, start, end]
        tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
        self.holders = []  # for each character but white space: the tags of the blocks around it
        self.visit(tree.root, 0, ())
        self.drop_last_space()
        base = tree.css_first("base[href]")
        self.base = (base and urls.resolve(url, base.attributes["href"] or "")) or url
        self.url, self.text = url, "".join(character for character, _ in self.characters)

    def visit(self, node, inherited, above):
        if node.is_text_node:
            self.write(node.text_content, inherited, above)
        if not node.is_element_node:
            return
        traits = traits_of(node, inherited)
        above += (min(node.tag_id, 255),) if traits & elements.BLOCK else ()
        self.end_line(traits)
        name = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}.get(node.tag)
        link = [node.attributes.get(name) or "", len(self.characters)]
        is_link = name in node.attributes and not traits & elements.NOFOLLOW
        self.links += [link] * is_link
        is_sign = is_link and name == "href" and node.inner_html in ("¶", "§", "#")
        if node.tag == "img":
            self.write(node.attributes.get("alt") or "", traits, above)
        child = None if traits & elements.UNSEEN or is_sign else node.child
        while child is not None:
            self.visit(child, traits & elements.INHERITED, above)
            child = child.next
        self.end_line(traits)
        link.append(len(self.characters))

    def write(self, text, traits, above):
        self.holders += [above for character in text if character not in ASCII_SPACE]
        if not traits & elements.VERBATIM:
            text = re.sub("[\0- ]+", " ", text)
            if not self.characters or self.characters[-1][0] in ASCII_SPACE:
                text = text.lstrip(" ")
        field = Field.HEADING if traits & elements.HEADING else Field.MAIN
        field = Field.TEMPLATE if traits & elements.TEMPLATE else field
        self.characters += [(character, field) for character in text]

    def end_line(self, traits):
        if traits & elements.BLOCK and self.characters:
            self.drop_last_space()
            self.characters.append(("\n", None))

    def drop_last_space(self):
        if self.characters and self.characters[-1][0] in ASCII_SPACE:
            self.characters.pop()

    def resolved_links(self):
        for reference, start, end in self.links:
            target = urls.resolve(self.base, reference.partition("#")[0])
            anchor = self.text[start:end].encode()[:256].decode(errors="ignore")
            if target not in (None, self.url):
                yield target, anchor.strip(ASCII_SPACE)


def traits_of(node, inherited):
    traits = inherited | int(elements.TRAITS[min(node.tag_id, elements.CUSTOM_TAG)])
    for name, value in node.attributes.items():
        for trait, words in elements.WORD_TRAITS.get(name, {}).items():
            if set(words.split()) & set(re.split("[\0- ]", (value or "").lower())):
                traits |= trait
    if traits & (elements.MAIN | elements.WHOLE_PAGE):
        traits &= ~elements.TEMPLATE
    elif traits & elements.EDGE and not traits & elements.CONTENT:
        traits |= elements.TEMPLATE
    return traits | elements.BLOCK if traits & elements.DRAWING else traits


def assert_walks_agree(documents):
    pages = Pages()
    for html in documents:
        pages.add_html(html, URL)
    for html, page in zip(documents, rows(pages), strict=True):
        expected = PlainWalk(html, URL)
        assert page["text"] == expected.text, html
        text, start, fields = page["text"].encode(), 0, []
        for block in page["blocks"]:
            assert start <= block["end"] <= len(text), html
            fields += [(each, block["field"]) for each in text[start : block["end"]].decode()]
            start = block["end"]
        assert visible(fields) == visible(expected.characters), html
        assert list(holders(text, page["boxes"])) == expected.holders, html
        links = [(link["target"], link["anchor"]) for link in page["links"]]
        assert links == list(dict.fromkeys(expected.resolved_links())), html


def holders(text, boxes):
    start, above = 0, ()
    for size, depth, tag in np.frombuffer(boxes, BOX)[["size", "depth", "tag"]].tolist():
        assert depth <= len(above)
        above = above[:depth] + (() if tag == elements.TEXT_NODE else (tag,))
        yield from (above for each in text[start : start + size].decode() if each > " ")
        start += size
    assert start == len(text)


def visible(characters):
    return [pair for pair in characters if pair[0] not in ASCII_SPACE]


TAGS = """a a a area article b br div footer form frame frameset h1 header i iframe img li main
    math my-tag nav noscript option p pre script select span svg table td template textarea title
    body"""
ATTRIBUTES = [
    *["", "", "", " href=y", " href='../z#f'", " HREF", " src=s", " href=n rel='x nofollow'"],
    *[" role=main", " role=NAVIGATION", " class='a\tsidebar'", " id=footers", " class"],
    *[" alt=' a  b'", " alt"],
]
TEXTS = [
    *"  \n\r\0\x01<&é灯😀¶#",
    "word",
    "two words",
    "\r\n",
    "&amp;",
    "&notin",
    "<!--c-->",
    "<?p?>",
]


def tag_soup(rng):
    def piece():
        tag = rng.choice(TAGS.split())
        choices = [f"<{tag}{rng.choice(ATTRIBUTES)}>", f"</{tag}>", rng.choice(TEXTS)]
        return rng.choices(choices, [2, 3, 5])[0]

    return "".join(piece() for _ in range(rng.randrange(200)))


def test_generated_pages():
    rng = random.Random(1)
    assert_walks_agree([tag_soup(rng) for _ in range(1500)])


def test_generated_pages_that_are_parsed_in_many_steps():
    rng = random.Random(3)
    ends = "</script></textarea></title></iframe></template></select>"
    assert_walks_agree(["x" + ends.join(tag_soup(rng) for _ in range(20)) for _ in range(30)])


def test_real_pages():
    folder = Path(__file__).parents[2] / "sample_data"
    documents = [path.read_text(errors="replace") for path in sorted(folder.rglob("*.html"))]
    assert documents
    assert_walks_agree(documents)


def test_the_walk_stays_inside_buffers_of_any_size():
    rng, builder, outcomes = random.Random(2), TreeBuilder(), set()
    for _ in range(3000):
        arrays = [np.empty((99, 3), np.int64), *(array[:99] for array in room_for(800))]
        sizes = [rng.choice([0, 1, 2, 3, 5, 8, 13, 90, 90, 90, 90]) for _ in arrays]
        for array in arrays:
            array.view(np.uint8).fill(77)
        with builder.parse(np.frombuffer(tag_soup(rng)[:200].encode(), np.uint8)) as document:
            path, *room = (array[1 : 1 + n] for array, n in zip(arrays, sizes, strict=True))
            used = walk.walk(document, path, new_memo(), *room)
        outcomes.add(used[0] == walk.OVERFLOW)
        for array, size in zip(arrays, sizes, strict=True):
            assert (array[:1].view(np.uint8) == 77).all()
            assert (array[1 + size :].view(np.uint8) == 77).all()
    assert outcomes == {True, False}
