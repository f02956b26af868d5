"""Small sites in which only some pages are wanted."""

from urllib.parse import parse_qsl, urlsplit

from tests.site import Reply, page

RYE = "rye sourdough loaf crust starter"
OTHER = "gear shaft pinion bearing sail"
FORM = "<form action=/find><input name=q></form><nav><a href=/about>About this site</a></nav>"


def topic_site():
    """Behind /a lie two more off-topic pages, and then one on the topic."""
    return {
        "/": page("welcome", "/a", "/b", "/moved", "/private", "http://elsewhere.test/"),
        "/robots.txt": "User-agent: *\nDisallow: /private",
        "/moved": Reply(status=301, headers={"Location": "/r1"}),
        "/r1": page(f"{RYE} one", "/r2"),
        "/r2": page(f"{RYE} two"),
        "/b": page(f"{OTHER} bee"),
        "/a": page(f"{OTHER} ay", "/a2"),
        "/a2": page(f"{OTHER} second", "/a3"),
        "/a3": page(f"{OTHER} third", "/far"),
        "/far": page(f"{RYE} far"),
    }


def item(name, paragraphs=1):
    body = f"<h1>{name}</h1><dl><dt>Price<dd>3</dl>" + f"<p>About {name}" * paragraphs
    return f"<div class=item><div class=facts>{body}</div></div><a href=/news/1>News</a>"


def shop(pages=2):
    routes = {"/": page("shop", "/list?page=1", "/news/1"), "/news/1": page("news", "/news/2")}
    routes |= {"/news/2": page("more news"), "/robots.txt": "Sitemap: /map.xml"}
    for number in range(1, pages + 1):
        items = [f"/item/{number}{last}" for last in (1, 2)]
        onward = [f"/list?page={number + 1}"] * (number < pages)
        routes[f"/list?page={number}"] = page(f"list {number}", *items, *onward)
        routes |= {path: item(path, 10 * number) for path in items}
    return routes


def archive(texts, form=FORM, page_size=2):
    """The texts, by name, which only a search leads to. They may change while it is served."""

    def answer(visit):
        path = urlsplit(visit.path).path
        if path.startswith("/doc/") and path[5:] in texts:
            return f"<p>{texts[path[5:]]}</p><nav><a href=/about>About</a></nav>"
        if path != "/find":
            return Reply(status=404)
        asked = dict(parse_qsl(visit.posted or urlsplit(visit.path).query))
        found = [name for name, text in sorted(texts.items()) if asked.get("q") in text.split()]
        end = int(asked.get("from", 0)) + page_size
        items = "".join(
            f"<li><a href=/doc/{n}>Document {n}</a>" for n in found[end - page_size : end]
        )
        onward = f"<a href='/find?q={asked.get('q')}&from={end}'>Next</a>" * (end < len(found))
        return f"{form}<ol>{items}</ol>{onward}"

    return {"/search/": form, "*": answer}


def queries(site):
    asked = (dict(parse_qsl(visit.posted or urlsplit(visit.path).query)) for visit in site.log)
    return [one["q"] for one in asked if "q" in one and "from" not in one]


def example(folder, text):
    (folder / "example.txt").write_text(text)
    return str(folder / "example.txt")
