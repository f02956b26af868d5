"""Join operands by their operators. NEAR binds tightest, then AND, then OR, then a mere space."""

from webmill.search.syntax.query import Group, Node, Text


class GroupBuilder:
    """Collects what stands in one pair of brackets. An operator without an operand is dropped."""

    def __init__(self, texts: list[str]) -> None:
        self.operator = self.operator_word = ""
        self.is_negated, self.slop = False, 0
        self._texts = texts
        self._entries: list[list[list[Node]]] = []  # side by side; joined by OR; joined by AND
        self._excluded: list[Node] = []

    def add(self, node: Node, sign: str) -> None:
        operator = self.operator if self._entries else ""
        is_negated = self.is_negated or sign == "-"
        self.operator, self.is_negated = "", False
        if is_negated and not operator:
            self._excluded.append(node)
            return
        if is_negated:
            node = Group([], [], [node])
        elif sign == "+":
            node = Group([node], [], [])
        if not operator:
            self._entries.append([[node]])
        elif operator == "OR":
            self._entries[-1].append([node])
        elif operator == "AND" or not self._draw_near(node):
            self._entries[-1][-1].append(node)

    def finish(self, boost: float) -> Group:
        group = Group([], [], self._excluded, boost)
        for entry in self._entries:
            if len(entry) == 1 and len(entry[0]) > 1:
                group.required.extend(entry[0])
                continue
            choices = [chain[0] if len(chain) == 1 else Group(chain, [], []) for chain in entry]
            node = choices[0] if len(choices) == 1 else Group([], choices, [])
            (group.required if _is_demand(node) else group.optional).append(node)
        return group

    def _draw_near(self, node: Node) -> bool:
        """Join a word to the words before it. Between anything else, NEAR is AND."""
        chain = self._entries[-1][-1]
        last = chain[-1]
        if not (isinstance(last, Text) and isinstance(node, Text)):
            return False
        if (
            node.is_quoted
            or (last.is_quoted and last.slop < 0)
            or node.field not in ("", last.field)
        ):
            return False
        self._texts.append(text := f"{last.text} {node.text}")
        chain[-1] = Text(text, last.field, True, max(last.slop, 0) + self.slop, node.boost)
        return True


def _is_demand(node: Node) -> bool:
    """Whether a page must match this even where it merely stands beside other things."""
    if isinstance(node, Text):
        return node.is_quoted or bool(node.field)
    return bool(node.required) or all(map(_is_demand, node.optional))
