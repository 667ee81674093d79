"""Every format that l-log reads, in the order in which they are tried."""

from lean_log.runs.adapters import Adapter
from lean_log.runs.formats.cargo import Cargo
from lean_log.runs.formats.go import Go
from lean_log.runs.formats.jest import Jest
from lean_log.runs.formats.jest_json import JestJson
from lean_log.runs.formats.junit import JUnit
from lean_log.runs.formats.pytest import Pytest
from lean_log.runs.formats.vitest import Vitest

BUILT_IN: list[type[Adapter]] = [JUnit, JestJson, Go, Pytest, Vitest, Jest, Cargo]
