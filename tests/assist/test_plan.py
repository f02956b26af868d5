"""Reading plans on a small site in which each page builds on the one before."""

import json

import pytest

import webmill
from tests.search.stores import collection_of
from tests.support import cli
from webmill import UsageError, WebmillError

LESSONS = {
    "water": ("Water", "Water runs downhill. The force of water turns things.", None),
    "wheel": ("Wheels", "A wheel is turned by the force of water. The wheel has paddles.", "water"),
    "gear": ("Gears", "A gear takes the force of a wheel. Each gear turns on a shaft.", "wheel"),
    "stone": ("Millstones", "A millstone is turned by a gear. The millstone grinds.", "gear"),
    "flour": ("Flour", "Flour falls from a millstone as it grinds. Sift the flour.", "stone"),
    "bicycle": ("Camping gear", "Pack tents, stoves, boots, maps, lamps and a compass.", None),
    "heron": ("Herons", "A heron stands still. The heron eats fish.", None),
}
ANCHORS = {"water": "water", "wheel": "wheel", "gear": "gear", "stone": "millstone"}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    (site := tmp_path_factory.mktemp("plan") / "site").mkdir()
    for name, (title, text, needs) in LESSONS.items():
        word = ANCHORS.get(needs, "nothing")
        linked = text.replace(word, f'<a href="{needs}.html">{word}</a>', 1)
        menu = '<nav><a href="heron.html">Heron</a></nav>'
        (site / f"{name}.html").write_text(f"<title>{title}</title>{menu}<p>{linked}")
    chapter = "Bread is baked daily. Good bread takes time, warmth, patience, salt and skill. "
    (site / "bread.html").write_text(
        f"<title>Bread</title><p>{chapter * 3}The crust is brown. A crust is crisp."
        '<ul><li><a href="crust.html">Crust</a></ul>'
    )
    (site / "crust.html").write_text("<title>Crust</title><p>A crust is crisp. The crust is brown.")
    (site / "blank.html").write_text("<title>\x1b[31m</title><p>The and of")
    webmill.run(site, site.parent / "store", only=["index", "terms"], workers=1)
    return site.parent / "store"


@pytest.fixture(scope="module")
def mill(store):
    return webmill.open(store)


def names(plan):
    return [step.id.removesuffix(".html") for step in plan.steps]


def test_prerequisites_come_first_and_say_why(mill):
    plan = mill.plan("flour")
    assert (names(plan), plan.unexplained) == (["wheel", "gear", "stone", "flour"], ("water",))
    assert [(step.explains, step.needed_by) for step in plan.steps] == [
        (("wheel",), (2,)),
        (("gear",), (3,)),
        (("millstone",), (4,)),
        (("flour",), ()),
    ]
    assert plan.steps[1].reason == "Explains gear, which step 3 assumes."


def test_a_plan_ends_at_what_is_known_or_at_its_depth(mill):
    plan = mill.plan("Flour", known=["Wheels"])
    assert (names(plan), plan.unexplained) == (["gear", "stone", "flour"], ())
    assert names(mill.plan("flour", depth=2)) == ["stone", "flour"]
    assert names(mill.plan("flour", depth=9)) == ["water", "wheel", "gear", "stone", "flour"]
    assert names(mill.plan("heron", known="heron")) == ["heron"]


def test_a_page_that_is_read_later_explains_nothing_before_it(mill):
    assert mill.judge_plan("gear", ["wheel.html", "gear.html"]).unexplained == ("water",)
    assert set(mill.judge_plan("gear", ["gear.html", "wheel.html"]).unexplained) == {
        "water",
        "wheel",
    }


def test_a_concept_is_one_word_if_a_title_writes_it_so(mill):
    assert names(mill.plan("mill stones", depth=1)) == ["stone"]


def test_a_page_does_not_need_what_it_only_lists(mill):
    plan = mill.plan("bread")
    assert (names(plan), plan.unexplained) == (["bread"], ())


def test_a_needless_page_of_a_reading_list_is_called_so(mill):
    needless, _ = mill.judge_plan("gear", ["heron.html", "gear.html"]).steps
    assert needless.reason == "Explains nothing that is needed later."


def test_each_word_of_a_concept_gets_its_page(mill):
    assert set(names(mill.plan("the flour and the heron", known=["millstone"]))) == {
        "flour",
        "heron",
    }


@pytest.mark.parametrize("concept", ["zzz", "", "?!", '"(', "\ud83d"])
def test_a_concept_of_no_page_has_no_steps(mill, concept):
    assert mill.plan(concept).steps == []


def test_wrong_requests_are_refused(mill):
    with pytest.raises(UsageError, match="depth"):
        mill.plan("flour", depth=0)
    with pytest.raises(UsageError, match="up to 32 words"):
        mill.plan("flour " * 33)
    with pytest.raises(UsageError, match="no page has the id"):
        mill.keygraph("absent")
    with pytest.raises(WebmillError, match="--also terms"):
        collection_of({"a": "rye"}, only=("index",)).plan("rye")


def test_keygraph_gives_words_as_written_without_the_menu_or_function_words(mill):
    graph = mill.keygraph("wheel.html")
    assert graph.keywords[0] == ("wheel", 1)
    assert {word for word, _ in graph.keywords} == {"wheel", "turned", "force", "water", "paddles"}
    assert graph.foundations == [("wheel", "force", "turned", "water"), ("paddles",)]
    assert mill.keygraph("blank.html").keywords == []


def test_the_command_takes_several_known_words(store):
    done = cli("plan", "flour", "--known", "heron", "gear", "-s", store, "--json")
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == [
        "stone.html",
        "flour.html",
    ]
    done = cli("plan", "-s", store, "gear", "--known=heron", "flour", "--depth", 1)
    assert done.stdout.startswith("1. Gears\n")
    assert done.stderr == "Left unexplained: wheel\n"
