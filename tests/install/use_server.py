"""Has an installed limn-cli serve a click from nninteractive-client. Usage: use_server.py LIMN_CLI"""

import subprocess
import sys

import numpy as np
from nnInteractive.inference.remote import nnInteractiveRemoteInferenceSession as Client

ball = np.linalg.norm(np.indices((48, 48, 48)).T - 24, axis=-1) < 12
image = 300 * ball + np.random.default_rng(0).integers(0, 30, ball.shape)
labels = np.zeros(ball.shape, np.uint8)

with subprocess.Popen([sys.argv[1], "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
    try:
        with Client(server.stdout.readline().split()[-1]) as client:
            client.set_image(image[None])
            client.set_target_buffer(labels)
            client.add_point_interaction((24, 24, 24), True)
    finally:
        server.terminate()
assert np.mean(labels != ball) < 0.01
print(f"The server labelled {labels.sum()} voxels.")
