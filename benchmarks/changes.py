"""How often `compare` finds a planted change in two columns, and how often it invents one.

Run from the project's root: `python -m benchmarks.changes`."""

import argparse
import logging

from tests.helpers.changes import is_invented, is_recovered


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--strength", type=float, nargs="*", default=[9], help="Standard errors.")
    settings = parser.parse_args()
    logging.getLogger("sqlgain.notice").setLevel(logging.ERROR)
    seeds = range(settings.first_seed, settings.first_seed + settings.seeds)
    for strength in settings.strength:
        recovered = sum(is_recovered(seed, strength=strength) for seed in seeds)
        print(f"Recovered, at {strength:g} standard errors: {recovered} of {len(seeds)}")
    print(f"Invented: {sum(map(is_invented, seeds))} of {len(seeds)}")


if __name__ == "__main__":
    main()
