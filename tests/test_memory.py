"""The free memory is found from what each system states, with the standard library alone."""

import os
import sys

import pytest

from mtcontrol._plumbing import memory

GB = 10**9


@pytest.fixture
def system(tmp_path, monkeypatch):
    """A folder for the files of a machine that has 16 GB."""
    sizes = {"SC_PHYS_PAGES": 16 * GB // 4000, "SC_PAGE_SIZE": 4000}
    monkeypatch.setattr(os, "sysconf", sizes.get, raising=False)
    monkeypatch.setattr(memory, "_LINUX_MEMORY", tmp_path / "meminfo")
    monkeypatch.setattr(memory, "_CONTAINER_LIMITS", [tmp_path / "limit"])
    return tmp_path


@pytest.mark.parametrize(("limit", "free"), [("max\n", 4_096_000_000), (f"{GB}\n", GB)])
def test_linux_has_its_available_memory_within_a_containers_limit(system, limit, free):
    (system / "meminfo").write_text("MemFree:  12 kB\nMemAvailable:    4000000 kB\n")
    (system / "limit").write_text(limit)
    assert memory.free_memory() == free


def test_macos_has_the_size_of_its_memory(system):
    memory.check_fits(16 * GB, "use less")
    with pytest.raises(memory.ResultTooLarge, match=r"17\.0 GB.*16\.0 GB are free; use less"):
        memory.check_fits(17 * GB, "use less")


def test_a_system_that_states_nothing_has_no_limit(system, monkeypatch):
    monkeypatch.setattr(os, "sysconf", lambda name: -1 if name == "SC_PHYS_PAGES" else 4096)
    assert memory.free_memory() == sys.maxsize
    monkeypatch.delattr(os, "sysconf")
    assert memory.free_memory() == sys.maxsize
