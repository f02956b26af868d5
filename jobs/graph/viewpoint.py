"""The steps that change what PageRank ranks by: fewer links, or jumps to chosen pages only."""

import pyarrow as pa

from webmill.engine import Plan, Run, Step, Table, Task
from webmill.errors import WebmillError
from webmill.graph.choice import are_chosen, none_chosen
from webmill.graph.settings import GraphSettings, NoiseSettings, PageRankSettings
from webmill.graph.tables import PLACES

from .numbering import EDGES, MERGE, NODES, NUMBER
from .whole import GRAPH, page_graph, with_urls

CHOSEN = Table("chosen_nodes", {"number": NUMBER}, scratch=True)


def choose(nodes: pa.Table, task: Task) -> pa.Table:
    patterns = task.settings(PageRankSettings).personalise
    return nodes.filter(are_chosen(with_urls(nodes, task), patterns))


def drop_noise(nodes: pa.Table, task: Task) -> dict[str, object]:
    from webmill.graph.matrix import ends_of  # SciPy takes a moment to load

    graph, depth = page_graph(nodes, task), task.settings(GraphSettings).site_depth
    sources, targets = ends_of(graph.quiet_links(depth, task.settings(NoiseSettings)))
    task.count("noisy links left out", graph.links.nnz - len(sources))
    names = graph.pages["number"]
    return {"source": names.take(sources), "target": names.take(targets)}


CHOOSE = Step("choose", reads=NODES, reduce=choose, shared=[PLACES], writes=[CHOSEN])
QUIET = Step("quiet", reads=NODES, partitions=1, reduce=drop_noise, shared=GRAPH, writes=[EDGES])
STEPS = (CHOOSE, QUIET)


def take_viewpoint(run: Run, blocks: int, settings: PageRankSettings) -> Plan:
    run.bind(CHOSEN, [])
    if settings.personalise:
        yield CHOOSE
        if not run.rows(CHOSEN):
            raise WebmillError(f"{none_chosen(settings.personalise)}: change pagerank.personalise")
    if settings.without_noise:
        yield QUIET
        yield MERGE.using(blocks)
