"""The job that a pytest session was asked to run."""

from pathlib import Path

import pytest

from paperknife.candidate_options import Options, make_job
from paperknife.job import Job
from paperknife.plugin import SEED

JOB = pytest.StashKey[Job]()
"""Set by the command line, which has read the configuration already."""


def job_of(config: pytest.Config) -> Job:
    if passed_on := getattr(config, "workerinput", {}).get("paperknife_job"):
        return Job.model_validate_json(passed_on)
    if JOB in config.stash:
        return config.stash[JOB]
    reference, fault, variant = (
        config.getoption(f"paperknife_{name}") for name in ("reference", "fault", "variant")
    )
    path = config.getoption("paperknife_config")
    if not (path or reference or fault or variant) and config.getini("paperknife_config"):
        path = config.rootpath / config.getini("paperknife_config")
    return make_job(
        Options(
            config=Path(path) if path else None,
            reference=reference,
            fault=fault,
            variant=variant,
            profiles=config.getoption("paperknife_profile") or [],
            seed=config.stash[SEED],
            runtime=config.getoption("paperknife_runtime"),
            waivers=config.getoption("paperknife_waivers") and Path(config.getoption("paperknife_waivers")),
            strict=config.getoption("paperknife_strict"),
        )
    )
