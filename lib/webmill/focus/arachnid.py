"""ARACHNID's energy rule: agents feed on pages of the topic, multiply, and starve."""

import numpy as np

from webmill.crawl.queue import turns
from webmill.kernel import Array

COST = 0.25  # of a page; an agent is born with 1, so it starves on its fourth bad page
MAX_MEAL = 3.0


def after_visit(energies: Array, meals: Array) -> Array:
    """A meal is a page's score in units of the threshold, or 0 if it is off the topic."""
    return np.asarray(energies + np.minimum(meals, MAX_MEAL) - COST)


def send_out(energies: Array, sources: Array, promise: Array) -> Array:
    """The energy that goes down each link, given that of the agent on each page.

    An agent divides into as many as it has whole units, which take the most promising links.
    """
    order = np.lexsort((-promise, sources))
    places = np.empty(len(order), np.int64)
    places[order] = turns(sources[order])
    children = np.clip(np.floor(energies), 1, np.bincount(sources, minlength=len(energies)).clip(1))
    return np.where(places < children[sources], (np.maximum(energies, 0) / children)[sources], 0)
