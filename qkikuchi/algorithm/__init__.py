"""The quantum Kikuchi algorithm: plan, encodings, program and emulator."""
