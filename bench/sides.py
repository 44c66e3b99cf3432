"""Who is timed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from .jobs import Job, OpenCvJob, openvx_job
from .npp.job import NppJob
from .scene import Case, Settings
from .transfers import TransferJob

OTHERS: dict[str, Callable[[Case, Settings], Job]] = {
    "OpenCV": OpenCvJob,
    "NPP": NppJob,
    "transfers": TransferJob,
}


@dataclass(frozen=True)
class Side:
    name: str
    library: Path | None = None  # An OpenVX library. Without one, the name is one of OTHERS.
    environment: dict[str, str] = field(default_factory=dict)

    def job(self, case: Case, settings: Settings) -> Job:
        if self.library:
            return openvx_job(self.library, case, settings)
        return OTHERS[self.name](case, settings)
