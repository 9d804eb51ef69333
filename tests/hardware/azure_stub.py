"""Azure Quantum and its blob store on a loopback port. It runs the QIR it receives on qdk's simulator."""

import gc
import json
import re
import threading
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from qdk import Result
from qdk.simulation import run_qir

KEY, SIGNATURE = "stub-key-0123456789", "stub-signature-9876543210"
CONNECTION_STRING = (
    "SubscriptionId=00000000-0000-0000-0000-000000000000;ResourceGroupName=group;WorkspaceName=space;"
    f"ApiKey={KEY};QuantumEndpoint=https://eastus.quantum.azure.com/;"
)
TARGETS = {"ionq": {"ionq.simulator": 29, "ionq.qpu.aria-1": 25}, "quantinuum": {"quantinuum.sim.h2-1sc": 56}}
PAGE = 2


def error(status, message="Refused.", code="Error"):
    return status, {"error": {"code": code, "message": message}}


class AzureStub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.jobs, self.blobs, self.requests = {}, {}, []
        self.created = []  # an id for each job that would have been charged for
        self._faults = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def fault(self, request, act, times=1):
        """`act` answers the next matching requests. It is given the function that would have."""
        self._faults += [(request, act)] * times

    def mend(self):
        self._faults.clear()

    def program(self, job_id):
        return self.blobs[urlsplit(self.jobs[job_id]["inputDataUri"]).path].decode()

    def finish(self, job_id, output=None):
        job, path = self.jobs[job_id], f"/account/job-{job_id}/rawOutputData"
        if output is None:
            shots = run_qir(self.program(job_id), job["inputParams"]["shots"], seed=1, type="cpu")
            output = results([[int(bit == Result.One) for bit in shot] for shot in shots])
            gc.collect()  # pyqir's objects must be freed on this thread
        self.blobs[path] = output
        job |= {"status": "Succeeded", "outputDataUri": self.url + path}

    def answer(self, method, address, headers, body):
        request = f"{method} {urlsplit(address).path}"
        self.requests.append(f"{method} {address}")
        for fault in self._faults:
            if re.search(fault[0], request):
                self._faults.remove(fault)
                return fault[1](lambda: self._serve(method, address, headers, body))
        return self._serve(method, address, headers, body)

    def _serve(self, method, address, headers, body):
        path, query = urlsplit(address).path, parse_qs(urlsplit(address).query)
        if path.startswith("/account/"):
            return self._blob(method, path, headers, body) if query.get("sig") == [SIGNATURE] else error(403)
        if headers.get("x-ms-quantum-api-key") != KEY:
            return error(401, f"The key {headers.get('x-ms-quantum-api-key')} is wrong.")
        match method, re.split("[/:]", path.partition("/workspaces/")[2])[1:]:
            case "GET", ["providerStatus"]:
                return 200, {"value": [_provider(name, sizes) for name, sizes in TARGETS.items()]}
            case "POST", ["storage", "sasUri"]:
                place = "/".join(filter(None, map(json.loads(body).get, ("containerName", "blobName"))))
                return 200, {"sasUri": f"{self.url}/account/{place}?sv=2024-01-01&sig={SIGNATURE}"}
            case "GET", ["jobs"]:
                skip, jobs = int(query["skip"][0]), list(self.jobs.values())
                more = {"nextLink": f"{self.url}{path}?skip={skip + PAGE}"} if jobs[skip + PAGE :] else {}
                return 200, {"value": jobs[skip : skip + PAGE], **more}
            case "PUT", ["jobs", job_id]:
                if job_id in self.jobs:
                    return error(409, "The job exists.")
                self.created.append(job_id)
                self.jobs[job_id] = json.loads(body) | {"id": job_id, "status": "Waiting"}
                return 201, self.jobs[job_id]
            case _, ["jobs", job_id, *action] if job_id in self.jobs:
                if action == ["cancel"]:
                    self.jobs[job_id]["status"] = "Cancelled"
                return 200, self.jobs[job_id]
        return error(404)

    def _blob(self, method, path, headers, body):
        if method == "PUT":
            if path in self.blobs and headers.get("If-None-Match") == "*":
                return 409, b"", {"x-ms-error-code": "BlobAlreadyExists"}
            self.blobs[path] = body
            return 201, b""
        data = self.blobs[path]
        if not data:
            return (416 if "x-ms-range" in headers else 200), b"", {"x-ms-blob-type": "BlockBlob"}
        return (
            206,
            data,
            {"Content-Range": f"bytes 0-{len(data) - 1}/{len(data)}", "x-ms-blob-type": "BlockBlob"},
        )


def results(shots):
    counts = Counter(map(json.dumps, shots))
    histogram = [{"Outcome": json.loads(shown), "Display": shown, "Count": n} for shown, n in counts.items()]
    document = {
        "DataFormat": "microsoft.quantum-results.v2",
        "Results": [{"Histogram": histogram, "Shots": shots}],
    }
    return json.dumps(document).encode()


def _provider(name, sizes):
    ready = {"currentAvailability": "Available", "averageQueueTime": 0}
    return {
        "id": name,
        "targets": [{"id": target, "numQubits": size, **ready} for target, size in sizes.items()],
    }


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, content, *extra = self.server.answer(self.command, self.path, self.headers, body)
        headers = {"retry-after-ms": "1"} if status >= 429 else {}
        if isinstance(content, dict):
            content, headers["Content-Type"] = json.dumps(content).encode(), "application/json"
        with suppress(ConnectionError):  # the client may have been killed
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(content)} | dict(*extra)).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_PUT = do_POST = respond

    def log_message(self, *_):
        pass
