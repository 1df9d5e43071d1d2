"""`limn-cli serve`, driven by the client that 3D Slicer and napari use."""

import os
import subprocess

import httpx
import limn
import numpy as np
import pytest
from nnInteractive.inference.remote import nnInteractiveRemoteInferenceSession as Client

from studies import SPACING, dice, load, save

CENTRE = (10, 16, 19)


@pytest.fixture(scope="module")
def url(program):
    environment = os.environ | {"NN_INTERACTIVE_API_KEY": "sesame"}
    with subprocess.Popen(
        [program, "serve", "--port", "0"], stdout=subprocess.PIPE, env=environment
    ) as server:
        yield server.stdout.readline().decode().split()[-1]
        server.terminate()


@pytest.fixture
def client(url, balls):
    """A viewer's arrays are z, y, x."""
    with Client(url, api_key="sesame") as session:
        session.set_image(balls.image.T[None], {"spacing": SPACING[::-1]})
        session.set_target_buffer(np.zeros(balls.image.T.shape, np.uint8))
        yield session


def finds_the_ball(client, balls):
    return dice(client.target_buffer.T, balls.truth == 1) > 0.9


def test_the_server_the_package_and_the_command_line_agree(client, balls, cli, here):
    strokes = np.where(balls.scribbles == 2, 0, balls.scribbles)
    client.add_scribble_interaction(strokes.T == 1, True, run_prediction=False)
    assert not client.target_buffer.any()
    client.add_scribble_interaction(strokes.T == 255, False)
    assert finds_the_ball(client, balls)
    cli("refine", save("a.nii", balls.image), "--scribbles", save("s.nii", strokes), "--out", "out.nii")
    assert np.array_equal(client.target_buffer.T, load("out.nii"))
    assert np.array_equal(client.target_buffer.T, limn.refine(balls.image, strokes, spacing=SPACING))


def test_points_undo_and_reset(client, balls):
    client.add_point_interaction(np.add(CENTRE, 0.3), True)
    assert finds_the_ball(client, balls)
    before = client.target_buffer.copy()
    client.add_point_interaction((10, 16, 25), False)
    assert before[10, 16, 25] and not client.target_buffer[10, 16, 25]
    assert client.undo() and np.array_equal(client.target_buffer, before)
    client.reset_interactions()
    assert not client.undo() and not client.target_buffer.any()
    assert 0 < client.heartbeat() <= 600 and client.ping()


@pytest.mark.parametrize(
    "box", [[[10, 11], [3, 30], [2, 36]], [[3, 18], [16, 17], [2, 36]], [[3, 18], [-4, 30], [2, 36]]]
)
def test_boxes(client, balls, box):
    client.add_bbox_interaction(box, True)
    assert finds_the_ball(client, balls)


def test_a_lasso_in_its_box(client, balls):
    inside = np.hypot(*(np.indices((27, 34)).T - (13, 16.5)).T * [[[1]], [[0.75]]]) < 13
    client.add_lasso_interaction(inside[None], True, interaction_bbox=[[10, 11], [3, 30], [2, 36]])
    assert finds_the_ball(client, balls)


def test_first_labels_are_mended_and_can_be_undone(client, balls):
    client.add_point_interaction((17, 30, 40), True)
    other = client.target_buffer.copy()
    client.add_initial_seg_interaction(7 * ((balls.truth.T == 1) & (np.arange(56) < 22)))
    client.add_point_interaction((10, 16, 26), True)
    assert finds_the_ball(client, balls) and client.target_buffer.max() == 1
    assert client.undo() and client.undo() and np.array_equal(client.target_buffer, other)


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float16", ">f8"])
def test_images_of_any_type_with_no_spacing(client, balls, dtype):
    client.set_image(balls.image.T[None].astype(dtype))
    client.add_point_interaction(CENTRE, True)
    assert finds_the_ball(client, balls)


def test_a_single_slice(client, balls):
    client.set_image(balls.image.T[None, 10:11])
    with pytest.raises(httpx.HTTPStatusError) as refusal:
        client.add_point_interaction((0, 16, 19), True)
    assert "target buffer" in refusal.value.response.text
    client.set_target_buffer(np.zeros((1, 44, 56), np.uint8))
    client.add_point_interaction((0, 16, 19), True)
    assert dice(client.target_buffer[0], balls.truth.T[10] == 1) > 0.9


def test_the_key_is_needed(url, cli, monkeypatch):
    monkeypatch.delenv("NN_INTERACTIVE_API_KEY", raising=False)
    with pytest.raises(httpx.HTTPStatusError, match="401"):
        Client(url)
    cli("serve", "--host", "0.0.0.0", status=2, warns="there is no key")


def test_options_that_cannot_be_meant_are_refused(cli):
    cli("serve", "--api-key", "", status=2, warns="the key is empty")
    cli("serve", "--ram-budget", "2", status=2, warns="too small for any image")
