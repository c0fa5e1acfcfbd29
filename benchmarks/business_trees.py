"""`auto` against scikit-learn on the business tables: `python benchmarks/business_trees.py`.

Every figure is a mean over 5-fold cross-validation. For classes, the peer is a tree of 16 leaves
with hierarchical shrinkage; for numbers, a tree whose size is tuned by cross-validation on the
training rows. The output is the two tables in docs/algorithms.md.
"""

from __future__ import annotations

import logging
import sys

import business
import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, r2_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import sqlgain

STRENGTH = 50
SIZES = [2**power for power in range(2, 9)]


def one_hot(training, test, target):
    both = pd.get_dummies(pd.concat([training, test]).drop(columns=target)).astype(float)
    return both.iloc[: len(training)], both.iloc[len(training) :]


def shrunk_probabilities(model, rows):
    """Each node's probabilities are its parent's, plus their damped difference."""
    tree = model.tree_
    shares = tree.value[:, 0] / tree.value[:, 0].sum(axis=1, keepdims=True)
    shrunk = shares.copy()
    for parent in np.flatnonzero(tree.children_left >= 0):
        for child in (tree.children_left[parent], tree.children_right[parent]):
            damping = 1 + STRENGTH / tree.n_node_samples[parent]
            shrunk[child] = shrunk[parent] + (shares[child] - shares[parent]) / damping
    return shrunk[model.apply(rows)]


def class_scores(actual, probabilities):
    """AUC and log loss. The columns of `probabilities` are the classes in sorted order."""
    auc = roc_auc_score(
        actual,
        probabilities[:, 1] if probabilities.shape[1] == 2 else probabilities,
        multi_class="ovr",
    )
    return 100 * auc, log_loss(actual, probabilities)


def peer_on_classes(training, test, target):
    rows, test_rows = one_hot(training, test, target)
    model = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=16, random_state=0)
    model.fit(rows, training[target])
    return *class_scores(test[target], shrunk_probabilities(model, test_rows)), model.get_n_leaves()


def ours_on_classes(training, test, target):
    tree = sqlgain.grow(training, target)
    scored = tree.predict(test, probabilities=True).to_pandas()
    probabilities = scored[[f"probability_{label}" for label in tree.model.classes]].to_numpy()
    return *class_scores(test[target], probabilities), sum(node.is_leaf for node in tree.nodes)


def peer_on_numbers(training, test, target):
    rows, test_rows = one_hot(training, test, target)
    inner = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(
        DecisionTreeRegressor(random_state=0), {"max_leaf_nodes": SIZES}, cv=inner
    )
    model = search.fit(rows, training[target]).best_estimator_
    return r2_score(test[target], model.predict(test_rows)), model.get_n_leaves()


def ours_on_numbers(training, test, target):
    tree = sqlgain.grow(training, target)
    return tree.evaluate(test).r2, sum(node.is_leaf for node in tree.nodes)


def print_table(names, contenders, scores, *, stratified):
    """`scores` maps each figure's name to its format."""
    headings = [f"{score}: {who}" for score in scores for who in ("`auto`", "scikit-learn")]
    print(f"| Table | {' | '.join(headings)} |\n|---|{'---|' * len(headings)}")
    rows = {}
    for name in names:
        frame, target = business.load(name)
        folds = list(business.folds(frame, target, stratified=stratified))
        rows[name] = np.array(
            [np.mean([run(*fold, target) for fold in folds], axis=0) for run in contenders]
        ).T
    for name, figures in {**rows, "**Mean**": np.mean(list(rows.values()), axis=0)}.items():
        cells = [
            format(figure, form)
            for pair, form in zip(figures, scores.values(), strict=True)
            for figure in pair
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    logging.getLogger("sqlgain").setLevel(logging.ERROR)
    if "numbers" not in sys.argv:
        scores = {"AUC": ".1f", "Log loss": ".4f", "Leaves": ".1f"}
        print_table(business.CLASSES, (ours_on_classes, peer_on_classes), scores, stratified=True)
    if "classes" not in sys.argv:
        scores = {"R²": ".3f", "Leaves": ".0f"}
        print_table(business.NUMBERS, (ours_on_numbers, peer_on_numbers), scores, stratified=False)


if __name__ == "__main__":
    main()
