import pytest
from robot import add_keys, virtual_screen
from web_robot import WebRobot


@pytest.fixture(scope="module")
def display():
    with virtual_screen() as name:
        add_keys(name, "é大")
        yield name


@pytest.fixture
def robot(display, tmp_path):
    with WebRobot(display, tmp_path) as opened:
        yield opened
