import io
import os
import pickle
import tracemalloc
from collections import OrderedDict
from functools import partial

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from tenshot import TenshotError
from tenshot.storage.checkpoints import read_checkpoint

FUZZ = settings(max_examples=int(os.environ.get("FUZZ", 300)))
assert_same = partial(torch.testing.assert_close, atol=0, rtol=0)


def legacy(content, **options):
    torch.save(content, file := io.BytesIO(), _use_new_zipfile_serialization=False, **options)
    return file.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("legacy") / "net.pth"

    def read(content):
        path.write_bytes(content)
        return read_checkpoint(path)

    return read


@pytest.fixture(scope="module")
def weights():
    torch.manual_seed(0)
    weights = nn.Sequential(nn.Conv2d(1, 2, 1), nn.BatchNorm2d(2)).state_dict()  # with _metadata
    shared = torch.randn(4, 6)
    weights |= {"turned": shared.T, "part": shared[1:, ::2], "none": torch.zeros(0, 3)}
    weights |= {"half": shared.half(), "parameter": nn.Parameter(shared.bfloat16())}
    return weights


@pytest.mark.parametrize("protocol", [2, 4])
def test_it_reads_what_torch_saves(read, weights, protocol):
    assert_same(read(legacy(weights, pickle_protocol=protocol)), dict(weights))


def test_a_long_state_dict_is_read(read):
    weights = dict.fromkeys(map(str, range(1000)), torch.ones(1))  # pickled a thousand at a time
    assert_same(read(legacy(weights)), weights)


def text(word):
    """As Python 2 pickles one."""
    return b"U" + bytes([len(word)]) + word.encode()


def value(plain):
    return pickle.dumps(plain, 2)[2:-1]


def arguments(offset=1, shape=(2, 2), strides=(2, 1), count=6, view=None):
    """Of a tensor on a GPU's storage, which holds 0 to 5."""
    storage = text("storage") + b"ctorch\nFloatStorage\n" + text("94") + text("cuda:1")
    storage = b"(" + storage + value(count) + value(view) + b"tQ"
    return b"(" + storage + value(offset) + value(shape) + value(strides)


def rebuilt(**changes):
    return b"ctorch._utils\n_rebuild_tensor\n" + arguments(**changes) + b"tR"


def old_file(tensor, count=6):
    """An OrderedDict of one tensor. Python 2 gives its items to the constructor."""
    named = b"ccollections\nOrderedDict\n]](" + text("w") + tensor + b"ea\x85R"
    start = [value(0x1950A86A20F9469CFC6C), value(1001), value({"little_endian": True})]
    pickles = b"".join(b"\x80\x02" + each + b"." for each in [*start, named, value(["94"])])
    return pickles + count.to_bytes(8, "little") + torch.arange(6.0).numpy().tobytes()


PARAMETER = b"ctorch.nn.parameter\nParameter\n"


@pytest.mark.parametrize(
    "tensor",
    [
        rebuilt(),
        rebuilt(offset=0, view=("95", 1, 4)),
        b"ctorch._utils\n_rebuild_tensor_v2\n" + arguments() + b"\x89NtR",
        b"ctorch.cuda\nFloatTensor\n)R" + arguments() + b"tb",
        PARAMETER + b")\x81(" + rebuilt() + b"NN\x88\x89tb",
        PARAMETER + rebuilt() + b"\x88\x86R",
    ],
    ids=["0.3", "storage view", "0.4", "by state", "parameter by state", "parameter"],
)
def test_it_reads_the_oldest_forms(read, tensor):
    assert_same(read(old_file(tensor)), {"w": torch.tensor([[1.0, 2], [3, 4]])})


@pytest.mark.parametrize(
    "content",
    [
        old_file(rebuilt(offset=3)),
        old_file(rebuilt(offset=-1)),
        old_file(rebuilt(strides=(-1, 1))),
        old_file(rebuilt(strides=(2**62, 2**62))),
        old_file(rebuilt(strides=(1,))),
        old_file(rebuilt(shape=(10**6, 10**6), strides=(0, 0))),
        old_file(rebuilt(view=("95", 0, 4))),
        old_file(rebuilt(view=("95", 3, 6))),
        old_file(rebuilt(count=5)),
        old_file(rebuilt(count=10**9), count=10**9),
        old_file(b"\x96" + (10**9).to_bytes(8, "little")),  # a bytearray
        old_file(b"Nr\xff\xff\xff\x07"),  # a place far out in the memo
    ],
    ids=range(12),
)
def test_sizes_are_checked_before_anything_is_allocated(read, content):
    tracemalloc.start()
    try:
        with pytest.raises(TenshotError):
            read(content)
        assert tracemalloc.get_traced_memory()[1] < 10**6
    finally:
        tracemalloc.stop()


def test_a_zipped_tensor_cannot_be_larger_than_its_data(read):
    torch.save({"w": torch.zeros(1).expand(10**6, 10**6)}, file := io.BytesIO())
    with pytest.raises(TenshotError, match="larger than their data"):
        read(file.getvalue())


def test_nothing_in_a_file_runs(read, tmp_path):
    class Runs:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    hidden = OrderedDict(w=torch.ones(1))
    hidden._metadata = Runs()
    for content in (
        pickle.dumps(Runs()),
        legacy({"w": Runs()}),
        legacy(hidden, pickle_protocol=4),
        old_file(b"(" + value(str(tmp_path / "ran")) + b"ios\nmkdir\n"),
        legacy(nn.Linear(1, 1)),
        legacy({"net": {"w": torch.ones(1)}, "epoch": 3}),
    ):
        with pytest.raises(TenshotError, match="holds more than tensors"):
            read(content)
    assert not (tmp_path / "ran").exists()


@FUZZ
@given(lost=st.integers(0, 2000))
def test_a_cut_file_is_refused(read, weights, lost):
    content = legacy(weights)
    with pytest.raises(TenshotError, match="truncated"):
        read(content[: -1 - lost % (len(content) - 1)])


@FUZZ
@given(
    old=st.booleans(),
    damage=st.lists(
        st.tuples(st.integers(0, 2000), st.integers(0, 2), st.binary(max_size=2)), max_size=3
    ),
)
def test_an_altered_file_is_refused_or_gives_only_its_own_bytes(read, weights, old, damage):
    content = bytearray(old_file(rebuilt()) if old else legacy(weights))
    for place, length, inserted in damage:
        place %= len(content)
        content[place : place + length] = inserted
    try:
        tensors = read(content)
    except TenshotError as error:
        assert damage and "net.pth" in str(error) and "\n" not in str(error)
        return
    for tensor in tensors.values():
        assert tensor.nbytes <= len(content)
        assert bytes(tensor.untyped_storage()) in content
