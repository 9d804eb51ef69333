import os

# Set before any SDK or BLAS is imported: no telemetry, and no thread pools fighting between test workers.
os.environ["QDK_PYTHON_TELEMETRY"] = "none"
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_NUM_THREADS", "1")
