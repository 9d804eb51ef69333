-- A ledger of format 1, as SQL. Its job went to a stub, and the second of three circuits failed.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE jobs (id TEXT PRIMARY KEY, created TEXT NOT NULL, fingerprint TEXT NOT NULL,
        target TEXT NOT NULL, account TEXT NOT NULL, shots INTEGER NOT NULL, details TEXT NOT NULL);
INSERT INTO "jobs" VALUES('08ffb3c7-d6d0-4eb0-a193-ce322b3bfa7d','2027-01-02T13:07:30Z','cec1c1d4b6356dffe49b2f061ba22dc04cd21bc05db53c386981e12bdf644044','azure:ionq.simulator','azure workspace 00000000-0000-0000-0000-000000000000/group/space at 127.0.0.1',20,'{"experiment": "detect", "seed": 1, "measured": 1, "preflight": {"origin": "simulator", "paid": true, "circuits": 3, "qubits": 11, "two_qubit_gates": 326, "expected_fidelity": 1.0, "fidelity_basis": "a simulator without noise", "readout": [[0.0, 0.0]], "placement": []}, "expectation": {"probabilities": [0.6259082796166349, 0.22735692689315393, 0.22735692689315393], "delta": 0.2}, "notes": ["At level 1 and threshold 1, the plan bounds its false alarms by 1 and its misses by 0.38, without noise."]}');
CREATE TABLE parts (job TEXT NOT NULL REFERENCES jobs, number INTEGER NOT NULL, id TEXT PRIMARY KEY,
        state TEXT NOT NULL, message TEXT NOT NULL DEFAULT '', counts TEXT);
INSERT INTO "parts" VALUES('08ffb3c7-d6d0-4eb0-a193-ce322b3bfa7d',0,'08ffb3c7-d6d0-4eb0-a193-ce322b3bfa7d','succeeded','','{"0": 6, "1": 14}');
INSERT INTO "parts" VALUES('08ffb3c7-d6d0-4eb0-a193-ce322b3bfa7d',1,'e858795e-4546-5349-9446-e602c04eff1f','failed','Quota: No credit left.',NULL);
INSERT INTO "parts" VALUES('08ffb3c7-d6d0-4eb0-a193-ce322b3bfa7d',2,'b17aa0f0-f936-56de-bd9b-1f435335b401','succeeded','','{"0": 16, "1": 4}');
CREATE INDEX parts_by_job ON parts (job);
COMMIT;
