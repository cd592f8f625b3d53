"""A short soak passes, and the same soak fails once a safeguard is taken out of the product."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import langgraph_persistence

ROOT = Path(__file__).parents[2]
PACKAGE = Path(langgraph_persistence.__file__).parent


def soak(*, operations, faults, env=None):
    """The run ends by counts, not by the clock, so a slow machine only makes it longer."""
    size = [f"--operations={operations}", f"--faults={faults}", "--minutes=20"]
    command = [sys.executable, "-m", "soak", "--seed=1", "--cluster-rounds=0", *size]
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


@pytest.fixture
def sabotage(tmp_path):
    """Patches one SQL file in a copy of the package. Returns an environment that uses the copy."""

    def patch(file, pattern, replacement):
        copy = shutil.copytree(PACKAGE, tmp_path / PACKAGE.name) / "retention" / "sql" / file
        text, found = re.subn(pattern, replacement, copy.read_text(), flags=re.DOTALL)
        assert found == 1, f"{file} has changed, and this sabotage no longer applies to it"
        copy.write_text(text)
        return os.environ | {"PYTHONPATH": str(tmp_path)}

    return patch


def test_the_promises_hold_under_faults():
    status, output = soak(operations=2500, faults=14)
    assert status == 0, output
    for fault in "PostgreSQL crashed", "connections cut", "tables alone", "triggers off", "revoked":
        assert fault in output


def test_without_the_late_write_guard_the_soak_finds_a_partial_thread(sabotage):
    env = sabotage("functions/check_parent.sql", r"IF late AND", "IF false AND")
    status, output = soak(operations=1000, faults=10, env=env)
    assert status == 1, output
    assert "VIOLATION, partial thread" in output


def test_without_the_deadline_check_the_soak_finds_an_early_deletion(sabotage):
    env = sabotage("functions/deadline.sql", r"END AS due_at", "END - interval '1 day' AS due_at")
    status, output = soak(operations=1000, faults=10, env=env)
    assert status == 1, output
    assert "VIOLATION, deleted early" in output


def test_without_the_check_of_the_rows_the_soak_finds_an_early_deletion(sabotage):
    trusting = "WHERE t.state IS NULL OR t.state <> 'live'"
    env = sabotage("functions/corrected_row.sql", r"WHERE \(t.state IN.*?IS NOT TRUE", trusting)
    status, output = soak(operations=20_000, faults=100, env=env)
    assert status == 1, output
    # Or erase_thread() meets the rows first, and its own last check ends the run.
    found = "deleted early|due but not|wrong deadline|application error.*no trigger saw"
    assert re.search(f"VIOLATION, ({found})", output), output
