"""Ctrl-C in `run` and `jobs`. tests/benchmarks/limits.py times the same stalls."""

import sys
from pathlib import Path

import pytest
from commands import run
from hardware.offline import STOPPED

pytest.importorskip("qdk")
pytest.importorskip("azure.quantum")

from hardware.stalls import SEND, STALLS, interrupted, unrecorded

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


@pytest.mark.parametrize("moment", STALLS)
def test_ctrl_c_is_quiet_and_neither_loses_nor_doubles_a_job(azure, moment):
    status, said, _ = interrupted(azure, STALLS[moment])
    assert (status in STOPPED, said, unrecorded(azure)) == (True, "", set())
    assert not list(Path().rglob("*-journal"))
    listed = [job["job_id"] for job in run("jobs list --json").json["jobs"]]
    job_id = run(SEND).json["job_id"]
    assert listed == ([] if "pre-flight" in moment else [job_id])
    assert len(azure.created) == 3 + ("cancel" in moment)
