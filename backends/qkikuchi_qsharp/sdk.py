"""The one place that imports qdk, which reads its telemetry setting once, on import."""

import os

os.environ.setdefault("QDK_PYTHON_TELEMETRY", "none")

import qdk


def compiled(source: str, profile: str = "Unrestricted") -> qdk.Context:
    """A private interpreter that holds this source."""
    context = qdk.Context(target_profile=getattr(qdk.TargetProfile, profile))
    context.eval(source)
    return context
