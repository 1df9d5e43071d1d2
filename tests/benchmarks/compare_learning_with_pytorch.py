"""Time a step of `limn-cli learn` beside PyTorch's, on the same network, boxes, precision and threads.

Limn's time includes drawing the boxes. PyTorch is handed its boxes, and takes the cheaper steps of AdamW.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "learn"))
from pytorch_network import Network, loss_of  # noqa: E402


def learn(cli: Path, folder: Path, seconds: float, threads: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.json")
        command = [cli, "learn", folder, "--seconds", str(seconds), "--threads", str(threads)]
        subprocess.run([*command, "--out", Path(scratch, "model"), "--report", report], check=True)
        return json.loads(report.read_text())


def pytorch_step(report: dict[str, Any], layout: torch.memory_format, seconds: float) -> float:
    boxes, box, outputs = report["boxes_per_step"], report["box"][::-1], len(report["labels"]) + 1
    network = Network(8, outputs).to(memory_format=layout)
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    features = torch.randn(boxes, 8, *box).to(memory_format=layout)
    shares = torch.rand(boxes, outputs, *box).flatten(2) / outputs
    weight, unknown = torch.ones_like(shares[:, :1]), torch.zeros(boxes, outputs, 1, dtype=torch.bool)
    times: list[float] = []
    while len(times) < 5 or sum(times) < seconds:
        began = time.perf_counter()
        optimiser.zero_grad()
        with torch.autocast("cpu", enabled=report["precision"] == "bfloat16"):
            logits = network(features)
        loss_of(logits.float().flatten(2), shares, weight, unknown, [range(outputs)]).backward()
        optimiser.step()
        times.append(time.perf_counter() - began)
    return sorted(times)[len(times) // 2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", type=Path)
    parser.add_argument("folder", type=Path, help="a work list with one image a case, all of them finished")
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    report = learn(args.cli, args.folder, args.seconds, args.threads)
    print(f"{report['boxes_per_step']} boxes of {report['box']}, {report['precision']}")
    print(f"Limn: {report['step_ms']:.0f} ms")
    for layout in (torch.contiguous_format, torch.channels_last_3d):
        milliseconds = 1000 * pytorch_step(report, layout, args.seconds / 2)
        print(f"PyTorch {torch.__version__}, {layout}: {milliseconds:.0f} ms")


if __name__ == "__main__":
    main()
