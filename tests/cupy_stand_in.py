"""The few CuPy names that the GPU path uses, on NumPy, with a kernel's threads run one after another.

It checks that path's indices and arithmetic. It says nothing of CUDA's compiler, or of speed.
"""

from types import SimpleNamespace

import numpy as np
import scipy.sparse


class DeviceArray(np.ndarray):
    def get(self):
        return np.array(self)


def _on_device(function):
    return lambda *arguments: function(*arguments).view(DeviceArray)


class _Jit:
    thread = 0

    def rawkernel(self, device=False):
        return (lambda function: function) if device else lambda function: _Kernel(self, function)

    def grid(self, dimensions):
        return self.thread

    def atomic_add(self, array, index, value):
        array[index] += value


class _Kernel:
    def __init__(self, jit, function):
        self.jit, self.function = jit, function

    def __getitem__(self, grid):
        def launch(*arguments):
            for self.jit.thread in range(grid[0] * grid[1]):
                self.function(*arguments)

        return launch


def modules():
    """Entries for sys.modules."""
    cuda = SimpleNamespace(
        runtime=SimpleNamespace(memGetInfo=lambda: (2**40, 2**40)),
        get_current_stream=lambda: SimpleNamespace(synchronize=lambda: None),
    )
    cupy = SimpleNamespace(
        **{name: _on_device(getattr(np, name)) for name in ("asarray", "zeros", "empty")},
        **{name: getattr(np, name) for name in ("int64", "float64", "multiply")},
        ndarray=DeviceArray,
        cuda=cuda,
        get_default_memory_pool=lambda: SimpleNamespace(free_bytes=lambda: 0),
    )
    return {"cupy": cupy, "cupyx": SimpleNamespace(jit=_Jit()), "cupyx.scipy.sparse": scipy.sparse}
