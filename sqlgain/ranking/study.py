"""A source made ready for its attributes to be scored."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from sqlgain.engines.workspace import Workspace
from sqlgain.io.columns import Attribute
from sqlgain.io.sources import Source
from sqlgain.options import Options
from sqlgain.prepare.dataset import (
    Classes,
    Dataset,
    check_numbers,
    choose_attributes,
    choose_bins,
    choose_dataset,
    read_classes,
    snapshot,
)


@dataclass(frozen=True)
class Study:
    dataset: Dataset
    attributes: Sequence[Attribute]
    classes: Classes
    bins: int


def open_study(workspace: Workspace, source: Source, target: str, options: Options) -> Study:
    dataset = choose_dataset(source, target, options)
    attributes = choose_attributes(source, dataset, options)
    if source.computed:
        dataset = snapshot(workspace, dataset, attributes)
    check_numbers(workspace, dataset, attributes)
    dataset, classes = read_classes(workspace, source, dataset, options)
    return Study(dataset, attributes, classes, choose_bins(attributes, classes, options))
