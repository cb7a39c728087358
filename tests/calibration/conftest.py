import pytest

from support.calibrating import LoopbackJudge


@pytest.fixture
def judge():
    with LoopbackJudge() as server:
        yield server
        server.shutdown()
