"""MCUboot's security counters, on a mock of its flash map."""

from collections.abc import Callable
from pathlib import Path

import pytest

from support import TESTS, compile_program, run

SOURCES = TESTS.parent / "petrel_counter.c", TESTS / "mock/counters.c"

Counters = Callable[[str], str]


@pytest.fixture(scope="module")
def counters(tmp_path_factory: pytest.TempPathFactory) -> Counters:
    """Runs the steps that mock/counters.c describes, and gives what they print."""
    program = tmp_path_factory.mktemp("counters") / "counters"
    result = compile_program(program, *SOURCES, "-DPETREL_MCUBOOT_COUNTER_AREA=9")
    assert result.returncode == 0, result.stderr
    return lambda steps: " ".join(run(program, *steps.split()).split())


def test_each_image_has_a_counter_that_only_rises(counters: Counters) -> None:
    assert counters("1111 0 1 0=5 0 1 1=7 0=4 0 1") == "0 0 5 0 5 7"
    assert counters("22 0=4294967295 0=1 0") == "4294967295"


def test_failing_reads_give_the_value_or_an_error(counters: Counters) -> None:
    assert counters("1111 0=5 1=7 !0 0 !1 0 0=3 1") == "5 error error 7"


def test_an_area_without_two_like_sectors_for_the_image_is_an_error(counters: Counters) -> None:
    for sectors, image in [("4", 0), ("12", 0), ("211", 0), ("111", 1), ("1112", 1), ("11", 2**31)]:
        assert counters(f"{sectors} {image} {image}=1") == "error error"


def test_it_does_not_compile_without_an_area() -> None:
    result = compile_program(Path("counters"), *SOURCES)
    assert result.returncode != 0 and "#error" in result.stderr
