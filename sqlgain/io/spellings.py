"""Labels that people spelt in several ways: Yes, yes and YES."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from sqlgain.errors import SqlgainError, listed, option

#: Up to this many letters make a code, whose case may matter, as in the genotypes AA and Aa.
_CODE_LETTERS = 2
#: Short words that are no codes when their opposite is there too.
_OPPOSITES = {"no": "yes", "on": "off"}
_TRUTH = {"true", "false"}
_ANSWERS = (_TRUTH, {"yes", "no"}, {"y", "n"}, {"t", "f"})


def by_word(labels: Iterable[str]) -> dict[str, list[str]]:
    """The spellings of each word among `labels`, in their order. Codes are left out."""
    groups = defaultdict(list)
    for label in dict.fromkeys(labels):
        groups[label.lower()].append(label)
    return {
        word: spellings
        for word, spellings in groups.items()
        if sum(map(str.isalpha, word)) > _CODE_LETTERS or _OPPOSITES.get(word) in groups
    }


def usual_spellings(counts: Mapping[str, int], known: Collection[str]) -> dict[str, str]:
    """The spelling that each unusual one in `counts` stands for: the one that a tree has among its
    `known` labels, or else the most frequent. Spellings that the tree tells apart stay so."""
    by_frequency = sorted(counts, key=lambda label: (-counts[label], label))
    labels = set(known)
    return {
        spelling: usual
        for usual, *others in by_word([*known, *by_frequency]).values()
        if labels.isdisjoint(others)
        for spelling in others
    }


def are_answers(words: Iterable[str], is_target: bool) -> bool:
    """Whether "NA" beside `words` can only be a missing value. Beside yes and no it may be the
    answer "not applicable", which can explain an outcome but is hardly one itself."""
    held = {word.lower() for word in words}
    return any(held <= pair for pair in (_ANSWERS if is_target else [_TRUTH]))


def check_class_spellings(target: str, labels: Iterable[str]) -> None:
    """Refuse classes that differ only in case. Not for a target that `nominal` names."""
    alike = [group for group in by_word(sorted(labels)).values() if len(group) > 1]
    if alike:
        raise SqlgainError(
            f'Target "{target}" has classes that differ only in case: '
            f"{listed(label for group in alike for label in group)}. Give them one spelling in a "
            f"query, or name the target in {option('nominal')} to keep them apart."
        )
