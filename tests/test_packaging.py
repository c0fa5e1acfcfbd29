"""The package, installed outside the checkout."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers.building import EXAMPLES

ROOT = Path(__file__).parents[1]

pytestmark = pytest.mark.packaging


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_the_installed_command_ranks_grows_and_reports(tmp_path, route):
    requirement = f"git+{ROOT.as_uri()}"
    if route == "wheel":
        run("git", "clone", "--quiet", ROOT, "clone", cwd=tmp_path)
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "./clone", cwd=tmp_path)
        (requirement,) = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=tmp_path)
    programs = tmp_path / "env" / "bin"
    pip = (sys.executable, "-m", "pip", "--python", programs / "python")
    run(*pip, "install", "--no-compile", requirement, cwd=tmp_path)
    shutil.copy(EXAMPLES / "weather.csv", tmp_path)

    def sqlgain(command, *flags):
        return run(
            programs / "sqlgain", command, "weather.csv", "--target=play", *flags, cwd=tmp_path
        )

    assert json.loads(sqlgain("rank", "--format=json"))[0]["attribute"] == "outlook"
    assert len(json.loads(sqlgain("grow", "--algorithm=id3", "--format=json"))) == 8
    sqlgain("report", "--out=report.html")
    assert "outlook" in (tmp_path / "report.html").read_text(encoding="utf-8")
