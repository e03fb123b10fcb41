import pytest
import torch
from pictures import Dot, random_adapted, scene
from torch import nn

from tenshot.io.picture import to_tensor
from tenshot.networks.aligner import GRID, best_frames, cut_out, pasted
from tenshot.translators.adapted import Adapted
from tenshot.translators.wrapped import Wrapped


def test_a_picture_changes_only_around_the_bases_edit():
    picture = to_tensor(scene(0, 32, 32))
    changed = (random_adapted(Dot()).whole(picture) != picture).any(1)[0]
    assert changed[14:18, 14:18].all()
    changed[11:21, 11:21] = False
    assert not changed.any()


@pytest.mark.parametrize("adapter_colours", [True, False])
def test_a_grey_picture_stays_grey_unless_the_base_is_given_it_grey(adapter_colours):
    reddening = nn.Conv2d(3, 3, 1)
    reddening.load_state_dict(
        {"weight": torch.eye(3)[..., None, None], "bias": torch.eye(3)[0] / 3}
    )
    adapted = Adapted(Wrapped([], reddening), 32, "unet", [8] * 4, 4, True, True, True)
    adapted.bridge.adapter.generator.output.bias.data[2] = 0.3 * adapter_colours
    result = adapted.whole(torch.zeros(1, 3, 32, 32)).mean((0, 2, 3)).tolist()
    assert result == pytest.approx([1 / 9] * 3 if adapter_colours else [1 / 3, 0, 0], abs=1e-6)


class Faint(nn.Module):
    def forward(self, pictures):
        return pictures + 0.01


def test_a_faint_edit_of_the_whole_picture_is_kept():
    untrained = Adapted(Wrapped([], Faint()), 32, "unet", [8] * 4, 4, True, True, True)
    picture = to_tensor(scene(0, 32, 32))
    assert torch.allclose(untrained.whole(picture), picture + 0.01, atol=1e-6)


def test_a_frame_is_cut_out_and_its_change_is_pasted_back_in_place():
    picture, frame = to_tensor(scene(0, 60, 90)), torch.tensor([[26.0, 56.0, 32.0]])
    assert torch.allclose(cut_out(picture, frame, 32), picture[:, :, 10:42, 40:72], atol=1e-6)
    change = pasted(cut_out(picture, frame, 16), frame, 0 * picture)
    assert (change - picture)[:, :, 14:38, 44:68].abs().max() < 0.02
    change[:, :, 10:42, 40:72] = 0
    assert not change.any()


def test_the_template_is_found_where_it_was_put():
    template = to_tensor(scene(0, GRID, GRID))
    template -= template.mean((2, 3), keepdim=True)
    cells = pasted(template, torch.tensor([[10.0, 6.0, 9.6]]), 0 * template)
    found = best_frames(cells, template[0])[0].tolist()
    assert found == pytest.approx([10 / 16 - 0.5, 6 / 16 - 0.5, 0.6], abs=0.06)
