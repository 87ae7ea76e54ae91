import pytest
from web_robot import WebRobot


@pytest.fixture
def robot(display, tmp_path):
    with WebRobot(display, tmp_path) as opened:
        yield opened
