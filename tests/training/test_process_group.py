"""Two CPU processes on loopback, beside one process alone."""

import os
import socket
import subprocess
import sys

import pytest
import torch
from pictures import TINY_PAPER

from tenshot import TenshotError
from tenshot.training.process_group import ProcessGroup

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names the loopback interface")

# Each process is given a folder of its own, as if on another machine, and records the gradient of
# every update.
SCRIPT = f"""
import os, signal, sys, torch, tenshot
from tenshot.training.muon import Muon
from tenshot.training.optimisers import Adam, gradients_of

tasks, out = sys.argv[1], os.path.join(sys.argv[2], os.environ.get("RANK", "alone"))
shared = dict(size=32, steps=2, device="cpu", precision="float32")
paper, updates = {TINY_PAPER}, {{}}

def recording(step):
    def record(optimiser, share):  # not the inner loop's, which is plain gradient descent
        gradients = gradients_of(optimiser.weights)  # a frozen classifier has none
        updates.setdefault(name, []).append(torch.cat([each.flatten() for each in gradients]))
        step(optimiser, share)
    return record

Adam.step, Muon.step = recording(Adam.step), recording(Muon.step)
name = "start"
options = dict(recipe="paper", shots=2, config=paper | dict(query=2, inner_steps=1))
stop = lambda progress: signal.raise_signal(signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
tenshot.meta_train(tasks, f"{{out}}/start", on_progress=stop, **options, **shared)
tenshot.meta_train(tasks, f"{{out}}/start", resume=True, **options, **shared)
# Split batches round differently, which Adam would amplify from one update to the next.
slow = dict(learning_rate=1e-12, critic_learning_rate=1e-12)
name = "paper"
config = paper | slow | dict(batch=3)
tenshot.train(tasks, f"{{out}}/paper", recipe="paper", config=config, **shared)
name = "fast"
tenshot.train(tasks, f"{{out}}/fast", config=slow | dict(widths=[8] * 4, batch=4), **shared)
name = "adapt"
config = slow | dict(widths=[8] * 4, kernel_learning_rate=1e-12, batch=3, framing=False)
pictures = dict(known=f"{{tasks}}/red", new=[f"{{tasks}}/dim", f"{{tasks}}/green"])
torch.manual_seed(0)
tenshot.adapt(torch.nn.Conv2d(3, 3, 1), f"{{out}}/adapt", config=config, **pictures, **shared)
torch.save(updates, f"{{out}}.pt")
"""


@pytest.fixture(scope="module")
def runs(tasks, tmp_path_factory):
    out = tmp_path_factory.mktemp("group")
    (out / "script.py").write_text(SCRIPT)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    two = ["-m", "torch.distributed.run", "--nproc-per-node=2", f"--master-port={port}"]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo"}
    for launcher in ([], [*two, "--master-addr=127.0.0.1"]):
        command = [sys.executable, *launcher, out / "script.py", tasks, out]
        subprocess.run(command, env=environment, check=True, timeout=300)
    return out


@pytest.mark.parametrize(
    ("name", "count", "error"),
    [("start", 2, 0), ("paper", 12, 1e-4), ("fast", 6, 1e-4), ("adapt", 6, 1e-3)],
)
def test_two_processes_make_the_updates_of_one(runs, name, count, error):
    alone, first, second = (torch.load(runs / f"{each}.pt")[name] for each in ("alone", "0", "1"))
    assert len(alone) == count
    for wanted, ours, theirs in zip(alone, first, second, strict=True):
        assert torch.equal(ours, theirs)
        assert (ours - wanted).norm() <= error * wanted.norm()


def test_one_process_writes_the_files(runs):
    names = [sorted(path.name for path in (runs / each).iterdir()) for each in ("alone", "0")]
    assert names[0] == names[1] and len(names[0]) == 8
    assert not (runs / "1").exists()


def test_a_batch_too_small_to_share_is_refused():
    with pytest.raises(TenshotError, match="4 processes cannot share a meta_batch of 2"):
        ProcessGroup(0, 4).share(2, "meta_batch")
