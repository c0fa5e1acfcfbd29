"""Slow, obvious references. Rows are tuples whose last item is the class; None is missing."""

import json
from collections import Counter, defaultdict
from itertools import pairwise
from math import comb, log2


def entropy(labels):
    return -sum(n / len(labels) * log2(n / len(labels)) for n in Counter(labels).values())


def gini(labels):
    return 1 - sum((n / len(labels)) ** 2 for n in Counter(labels).values())


def gain(branches, labels, impurity=entropy):
    groups = defaultdict(list)
    for branch, label in zip(branches, labels, strict=True):
        groups[branch].append(label)
    return impurity(labels) - sum(len(g) / len(labels) * impurity(g) for g in groups.values())


def chance_gain(branches, labels):
    total = len(labels)
    return sum(
        comb(b, n) * comb(total - b, a - n) / comb(total, a) * n / total * log2(n * total / (a * b))
        for a in Counter(branches).values()
        for b in Counter(labels).values()
        for n in range(1, min(a, b) + 1)
    )


def first_best(candidates, score):
    best = max(map(score, candidates))
    return next(candidate for candidate in candidates if score(candidate) >= best - 1e-10)


def mdl_cuts(pairs):
    """Fayyad-Irani cuts of (value, class) pairs."""
    labels = [label for _, label in pairs]
    cuts = [(low + high) / 2 for low, high in pairwise(sorted({value for value, _ in pairs}))]
    if not cuts:
        return []

    def gain_at(cut):
        return gain([value <= cut for value, _ in pairs], labels)

    def disorder(part):
        classes = [label for _, label in part]
        return len(set(classes)) * entropy(classes)

    cut = first_best(cuts, gain_at)
    low, high = [p for p in pairs if p[0] <= cut], [p for p in pairs if p[0] > cut]
    cost = log2(len(cuts)) + log2(3 ** len(set(labels)) - 2)
    cost += disorder(low) + disorder(high) - disorder(pairs)
    if gain_at(cut) <= max(cost / len(pairs), 1e-12):
        return []
    return [*mdl_cuts(low), cut, *mdl_cuts(high)]


def id3_leaves(rows, impurity=entropy):
    """The rows of each non-empty leaf. Floats are split at a threshold, the rest by value."""
    labels = [row[-1] for row in rows]
    splits = []
    for values in list(zip(*rows, strict=True))[:-1]:
        numbers = sorted({value for value in values if isinstance(value, float)})
        splits += [[v if v is None else v <= cut for v in values] for cut in numbers] or [values]
    splits = [split for split in splits if len(set(split)) > 1]
    if len(set(labels)) == 1 or not splits:
        return [rows]
    best = first_best(splits, lambda split: gain(split, labels, impurity))
    parts = defaultdict(list)
    for branch, row in zip(best, rows, strict=True):
        parts[branch].append(row)
    return [leaf for part in parts.values() for leaf in id3_leaves(part, impurity)]


def shared_probabilities(tree, row, node=None):
    """A c45 tree's class probabilities for a row, a dict of text and floats."""
    node = node or tree.nodes[0]
    children = [n for n in tree.nodes if n.parent_id == node.node_id and n.row_count]
    value = row.get(node.split_attribute)
    if children and value is None:
        total = Counter()
        for child in children:
            for label, share in shared_probabilities(tree, row, child).items():
                total[label] += share * child.row_count / node.row_count
        return total
    for child in children:
        if (
            value == child.value
            if child.operator == "="
            else (value <= float(child.value)) == (child.operator == "<=")
        ):
            return shared_probabilities(tree, row, child)
    return Counter({c: n / node.row_count for c, n in json.loads(node.class_counts).items()})
