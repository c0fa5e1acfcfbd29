"""The manual's examples run, and print what their pages show.

A `console` block holds commands after `$ `, each with its output. A `python` block is a program,
and its output is the `text` block that follows it. A page's examples run in order, in one folder.

After a change to what the product prints, `RENEW_MANUAL=1 pytest -m slow tests/test_manual.py`
writes the new output into the pages. Then check that the sentences around it still hold.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers.building import EXAMPLES

DOCS = Path(__file__).parents[1] / "docs"
GUIDES = ["tutorial", "recipes"]
REFERENCE = [
    "breakdown",
    "change",
    "evidence",
    "explaining",
    "numbers-and-dates",
    "ranking",
    "segments",
    "trees",
]
#: The guides' programs are whole. Those of the reference pages take these lines as read.
REFERENCE_PRELUDE = "import duckdb, sqlgain\ncon = duckdb.connect('shop.duckdb')\n"

EXAMPLE = re.compile(
    r"^```console\n(?P<session>.*?)^```\n"
    r"|^```python\n(?P<program>.*?)^```\n(?:\n```text\n.*?^```\n)?",
    re.DOTALL | re.MULTILINE,
)
#: A command goes on past a line that ends with a backslash.
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)", re.MULTILINE)


def printed_by(arguments, folder):
    """What a terminal would show: results and notices, in the order written."""
    environment = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(DOCS.parent),
        "PYTHONUNBUFFERED": "1",
    }
    run = subprocess.run(
        arguments,
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    )
    assert run.returncode == 0, f"{arguments[-1]}\n{run.stdout}"
    return run.stdout


def with_real_output(example, folder, prelude):
    """The example's blocks as they should stand on the page."""
    if example["session"]:
        commands = COMMAND.findall(example["session"])
        lines = [f"$ {line}\n{printed_by(['sh', '-c', line], folder)}" for line in commands]
        return f"```console\n{''.join(lines)}```\n"
    output = printed_by([sys.executable, "-c", prelude + example["program"]], folder)
    return f"```python\n{example['program']}```\n" + (f"\n```text\n{output}```\n" if output else "")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    printed_by([sys.executable, str(EXAMPLES / "shop.py")], folder)
    return folder / "shop.duckdb"


@pytest.mark.slow
@pytest.mark.parametrize("name", GUIDES + REFERENCE)
def test_a_pages_examples_print_what_it_shows(name, shop, tmp_path):
    shutil.copy(shop, tmp_path)
    (tmp_path / "examples").symlink_to(EXAMPLES)
    page = DOCS / f"{name}.md"
    prelude = "" if name in GUIDES else REFERENCE_PRELUDE
    shown = page.read_text(encoding="utf-8")
    real, examples = EXAMPLE.subn(lambda found: with_real_output(found, tmp_path, prelude), shown)
    if os.environ.get("RENEW_MANUAL"):
        page.write_text(real, encoding="utf-8")
    assert examples
    assert page.read_text(encoding="utf-8") == real


@pytest.mark.parametrize("name", GUIDES)
def test_a_guide_has_no_block_that_is_not_run(name):
    assert "```" not in EXAMPLE.sub("", (DOCS / f"{name}.md").read_text(encoding="utf-8"))
