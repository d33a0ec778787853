"""The tests run against the installed package, on the fixtures of the golden suite."""

from collections.abc import Iterator
from pathlib import Path

import pytest

import ravel_sql


@pytest.fixture(scope="session")
def testdata() -> Path:
    return Path(__file__).parents[2] / "testdata"


@pytest.fixture
def con(testdata: Path) -> Iterator[ravel_sql.Connection]:
    with ravel_sql.connect(threads=2) as connection:
        for path in [*testdata.glob("fixtures/zarr3/*"), *testdata.glob("fixtures/tables/*")]:
            connection.register(path.stem, path)
        yield connection
