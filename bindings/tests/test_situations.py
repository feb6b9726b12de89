"""The table of unsafe situations, for every front end but JavaScript, which .ci/js runs."""

import os
import sys
from pathlib import Path

import pytest
from support import C, run

SITUATIONS = C.parent / "situations"


@pytest.mark.parametrize("front_end", ["command", "rust", "c", "python"])
def test_each_situation_gets_its_verdict(build, front_end):
    driver = {
        "command": list,
        "rust": lambda: [Path(os.environ["PETREL_COMMAND"]).parent / "examples/situations-driver"],
        "c": lambda: [build(SITUATIONS / "driver.c")],
        "python": lambda: [sys.executable, SITUATIONS / "driver.py"],
    }[front_end]()
    run(sys.executable, SITUATIONS / "run.py", front_end, *driver)
