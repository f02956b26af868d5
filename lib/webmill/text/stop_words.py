"""Function words. They are indexed, but count for little and are never keywords."""

from functools import cache

from webmill.text.characters import fold

LISTED_AS = {"nb": "no", "nn": "no", "bs": "hr", "sr": "hr", "fil": "tl"}

# Stopwords ISO's English list has "computer", "index" and "web", which are subjects to many a site.
STOP_WORDS = frozenset(
    """
    a an the this that these those each every either neither some any all both such no not nor
    other another same own much many more most few less
    i me my we us our you your he him his she her it its they them their itself themselves
    who whom whose what which when where why how whether
    am is are was were be been being do does did doing done has have had having
    can could may might must shall should will would don doesn isn cannot
    and or but if then than so as because although though while unless until since
    of in on at to from by with without within into onto out off over under up down
    for about above below after before between among through during against upon per via
    there here also too very just only again ever even still yet however thus therefore
    """.split()  # noqa: SIM905 (grouped by kind, which a list literal would hide)
)
# A query may turn on one of these, but none is a page's subject.
NEVER_SUBJECTS = frozenset(
    """
    aren couldn didn hadn hasn haven mustn shouldn wasn weren wouldn
    anyone anything everyone everything nothing someone something none one ones others
    two three four five six seven eight nine ten eleven twelve twenty hundred thousand
    several various least enough whatever whenever whereas wherever whichever yourself ourselves
    according across along around behind beside besides beyond despite except instead toward towards
    almost already always else hence never now often once otherwise perhaps quite rather really
    sometimes etc please yes
    """.split()  # noqa: SIM905
)


@cache
def stop_words_of(language: str) -> frozenset[str]:
    """Folded, for an ISO 639-1 code. Empty if the language has no list."""
    if language == "en":
        return STOP_WORDS | NEVER_SUBJECTS
    from stopwordsiso import stopwords  # reads the lists of all its languages

    return frozenset(map(fold, stopwords(LISTED_AS.get(language, language))))
