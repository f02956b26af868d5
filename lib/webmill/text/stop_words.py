"""English function words. They are indexed, but count for little and are never keywords."""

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
