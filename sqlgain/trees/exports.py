"""A tree as text, rules and diagrams."""

from __future__ import annotations

import html
from collections import Counter
from collections.abc import Sequence

from sqlgain.markup.phrases import amount_text, rate_text
from sqlgain.text import printable, rows_text
from sqlgain.trees.nodes import Model, Node, children_of
from sqlgain.trees.wording import condition_text, value_text, worded

#: A tree with more nodes than this is printed down to the last level that fits.
_MOST_LINES = 60
_MOST_VALUES = 6


def _summary(node: Node, root: Node, model: Model) -> str:
    label, rows = value_text(node.prediction), rows_text(node.row_count)
    if model.is_regression:
        mean, spread = (amount_text(n or 0, root.std_dev) for n in (node.mean, node.std_dev))
        return f"mean {mean}, sd {spread} ({rows})"
    if not node.row_count:
        return f"{label} (no rows)"
    if model.positive is None or node.rate is None:
        return f"{label} ({node.confidence:.1%} of {rows})"
    return f"{rate_text(node.rate)} {value_text(model.positive)}{_lift(node)} ({rows})"


def _conclusion(leaf: Node, root: Node, model: Model) -> str:
    if model.positive is None or leaf.rate is None:
        return (
            f"{model.target} {'has' if model.is_regression else '='} {_summary(leaf, root, model)}"
        )
    share = f"{rate_text(leaf.rate)} of {rows_text(leaf.row_count)}"
    return f"{model.target} = {value_text(model.positive)} in {share}{_lift(leaf)}"


def _lift(node: Node) -> str:
    return f", lift {node.lift:,.2f}" if node.depth and node.lift is not None else ""


def _test_text(node: Node, model: Model) -> str:
    return condition_text(worded(node, model.wording), _MOST_VALUES)


def _depth_that_fits(nodes: Sequence[Node]) -> int:
    per_level = Counter(node.depth for node in nodes)
    depth, lines = 1, per_level[0] + per_level[1]
    while per_level[depth + 1] and lines + per_level[depth + 1] <= _MOST_LINES:
        depth += 1
        lines += per_level[depth]
    return depth


def as_text(nodes: Sequence[Node], model: Model, depth: int | None) -> str:
    """An outline down to `depth`, or as far as fits on a screen."""
    most_branches = _MOST_LINES if depth is None else len(nodes)
    depth = _depth_that_fits(nodes) if depth is None else depth
    children = children_of(nodes)
    lines = []
    stack = [(nodes[0], "", "")]
    while stack:
        node, lead, indent = stack.pop()
        test = model.target if node is nodes[0] else _test_text(node, model)
        below = children[node.node_id][:most_branches] if node.depth < depth else []
        more = " ..." if len(below) < len(children[node.node_id]) else ""
        lines.append(printable(f"{lead}{test}: {_summary(node, nodes[0], model)}{more}"))
        for child in reversed(below):
            branch, rail = ("└── ", "    ") if child is below[-1] else ("├── ", "│   ")
            stack.append((child, indent + branch, indent + rail))
    if len(lines) < len(nodes):
        deepest = max(node.depth for node in nodes)
        lines.append(
            f"Showing {len(lines):,} of {len(nodes):,} nodes. "
            f"See them all with --depth {deepest}, or tree.to_text(depth={deepest})."
        )
    return "\n".join(lines)


def as_rules(nodes: Sequence[Node], model: Model) -> str:
    """A line per leaf that has rows, the largest first."""
    leaves = [node for node in nodes if node.is_leaf and node.row_count]
    return "\n".join(
        printable(f"if {leaf.rule_text} then {_conclusion(leaf, nodes[0], model)}")
        for leaf in sorted(leaves, key=lambda leaf: -leaf.row_count)
    )


def _box_lines(node: Node, root: Node, model: Model) -> list[str]:
    return [*([] if node.is_leaf else [f"{node.split_attribute}?"]), _summary(node, root, model)]


def _edge_text(node: Node, model: Model) -> str:
    return _test_text(node, model).removeprefix(f"{node.attribute} ")


def as_dot(nodes: Sequence[Node], model: Model) -> str:
    def label(*lines: str) -> str:
        # Graphviz reads backslashes and HTML entities inside a quoted label.
        escaped = (html.escape(printable(line), quote=False) for line in lines)
        return "\\n".join(line.replace("\\", "\\\\").replace('"', '\\"') for line in escaped)

    lines = ["digraph tree {", '  node [shape=box, fontname="sans-serif"];']
    for node in nodes:
        style = ", style=rounded" if node.is_leaf else ""
        box = label(*_box_lines(node, nodes[0], model))
        lines.append(f'  n{node.node_id} [label="{box}"{style}];')
        if node.parent_id is not None:
            edge = label(_edge_text(node, model))
            lines.append(f'  n{node.parent_id} -> n{node.node_id} [label="{edge}"];')
    return "\n".join([*lines, "}"])


def as_mermaid(nodes: Sequence[Node], model: Model) -> str:
    def label(*lines: str) -> str:
        # Mermaid reads Markdown, HTML and directives in labels, but not in its entity codes.
        return "<br>".join(
            "".join(c if c.isalnum() or c in " ,.?()=" else f"#{ord(c)};" for c in printable(line))
            for line in lines
        )

    lines = ["flowchart TD"]
    for node in nodes:
        left, right = "()" if node.is_leaf else "[]"
        box = label(*_box_lines(node, nodes[0], model))
        lines.append(f'  n{node.node_id}{left}"{box}"{right}')
        if node.parent_id is not None:
            edge = label(_edge_text(node, model))
            lines.append(f'  n{node.parent_id} -->|"{edge}"| n{node.node_id}')
    return "\n".join(lines)
