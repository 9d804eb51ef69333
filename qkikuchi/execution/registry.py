"""Backends by name: the built-in ones, and plug-ins found by entry point."""

from importlib.metadata import entry_points

from qkikuchi.errors import InputError
from qkikuchi.execution.protocols import Simulator
from qkikuchi.execution.reference import ReferenceSimulator

GROUP = "qkikuchi.backends"
WITHOUT_GATES = ("emulator", "classical")


def backend_names() -> list[str]:
    return [*WITHOUT_GATES, ReferenceSimulator.name, *sorted(entry_points(group=GROUP).names)]


def load_backend(name: str) -> Simulator:
    """The backend that runs gates under this name. Only now is its SDK imported."""
    if name == ReferenceSimulator.name:
        return ReferenceSimulator()
    for plugin in entry_points(group=GROUP, name=name):
        try:
            return plugin.load()()
        except ModuleNotFoundError as missing:
            ours = plugin.dist is not None and plugin.dist.name == "qkikuchi"
            fix = (
                f'In your qkikuchi checkout, run: pip install ".[{name}]"' if ours else "Install it with pip."
            )
            raise InputError(f"The {name} backend needs {missing.name}, which is missing. {fix}") from None
    known = [other for other in backend_names() if other != name]
    raise InputError(f"No backend named {name!r} runs gates. Try one of: {', '.join(known)}.")
