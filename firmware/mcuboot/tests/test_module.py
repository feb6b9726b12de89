"""The Zephyr module, under a mock of Zephyr's build."""

import re

import pytest

from support import TESTS, run

PATHS = "SYSBUILD_PETREL_LIBRARY=/libpetrel.a", "SYSBUILD_PETREL_KEY_DIR=/keys"
LOADER = "CONFIG_MCUBOOT=y", "CONFIG_MCUBOOT_HW_DOWNGRADE_PREVENTION=y"


def asked_for(*variables: str) -> set[str]:
    said = run("cmake", "-S", TESTS / "mock/zephyr", "-B.", *(f"-D{it}" for it in variables))
    return set(re.findall("asked for (.*)", said))


def test_the_loader_gets_the_hook_and_the_counters() -> None:
    wanted = {"../petrel_hook.c", "../petrel_counter.c", "/libpetrel.a", "/keys"}
    assert wanted <= asked_for(*LOADER, *PATHS)


def test_every_setting_of_the_manual_is_taken_from_sysbuild() -> None:
    manual = (TESTS.parents[2] / "docs/mcuboot.md").read_text()
    settings = {f"{name}=1" for name in re.findall(r"PETREL_MCUBOOT_\w+", manual)}
    asked = asked_for(*LOADER, *PATHS, *(f"SYSBUILD_{setting}" for setting in settings))
    assert settings - asked == {"PETREL_MCUBOOT_OWN_COUNTER=1"}
    assert "../petrel_counter.c" not in asked


def test_the_application_gets_nothing_and_needs_no_setting() -> None:
    assert asked_for() == set()


def test_a_loader_without_its_paths_is_an_error() -> None:
    with pytest.raises(AssertionError, match="PETREL_KEY_DIR"):
        asked_for(*LOADER, PATHS[0])


def test_the_settings_for_zephyr_turn_on_what_the_hook_requires() -> None:
    settings = (TESTS.parent / "zephyr/petrel.conf").read_text().splitlines()
    for name in "BOOT_IMAGE_ACCESS_HOOKS", "BOOT_VALIDATE_SLOT0", "MCUBOOT_HW_DOWNGRADE_PREVENTION":
        assert f"CONFIG_{name}=y" in settings
