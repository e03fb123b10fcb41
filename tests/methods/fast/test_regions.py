import torch
from torch.nn import functional as F

from tenshot.methods.fast.correspondence import find_regions
from tenshot.methods.fast.regions import canonical_order
from tenshot.methods.fast.scope import PatchFeatures, Scope, find_scope

KINDS = torch.arange(256) // 64  # each picture has four equal regions


def test_like_meets_like_across_a_domain_shift():
    torch.manual_seed(0)
    meanings, shift = torch.randn(4, 384), 2 * torch.randn(384)
    source, target = (meanings[KINDS] + each + 0.3 * torch.randn(256, 384) for each in (0, shift))
    rules = find_regions(source, target, 4, torch.Generator().manual_seed(0))
    ours, theirs = rules[0](source).argmax(1), rules[1](target).argmax(1)
    assert torch.equal(ours, theirs)
    assert [len(each.unique()) for each in (ours, *ours.split(64))] == [4, 1, 1, 1, 1]


def test_regions_come_in_one_order_however_they_were_numbered():
    differs = torch.tensor([0.0, 0.0, 1.0, 0.0])  # from the top of the picture down
    for numbering in (torch.tensor([0, 1, 2, 3]), torch.tensor([3, 0, 2, 1])):
        regions = F.one_hot(KINDS).float()[None, :, numbering]
        order = canonical_order(Scope(True, differs[numbering]), [PatchFeatures(*[regions] * 4)])
        assert numbering[order].tolist() == [2, 0, 1, 3]


def evidence(shifts, colour=0.0, pictures=10):
    def described():
        by_region = torch.randn(pictures, 4, 64) + torch.tensor(shifts)[:, None]
        return by_region[:, KINDS]

    regions = F.one_hot(KINDS).float().expand(pictures, -1, -1)
    return PatchFeatures(regions, described(), described(), torch.randn(pictures, 256, 3) + colour)


def scope(*arguments, setting="auto", **options):
    torch.manual_seed(0)
    return find_scope(evidence([0.0] * 4), evidence(*arguments, **options), setting)


def test_one_differing_region_is_an_object():
    found = scope([0.0, 0, 2, 0])
    assert found.objects and found.differs.tolist() == [0, 0, 1, 0]


def test_a_lesser_gap_along_the_frame_is_background():
    assert scope([1.7, 0, 2, 0]).differs.tolist() == [0, 0, 1, 0]  # region 0 is the top rows
    assert scope([0.0, 1.7, 2, 0]).differs.tolist() == [0, 1, 1, 0]
    assert scope([2.0, 0, 0, 0], setting="objects").differs.tolist() == [1, 0, 0, 0]


def test_all_else_is_a_look_for_the_whole_picture():
    for found in [
        scope([1.0, 1, 3, 1]),  # everything differs
        scope([0.0] * 4),  # nothing does
        scope([2.0, 0, 0, 0]),  # the sky does
        scope([0.0, 0, 2, 0], colour=1.0),  # the backgrounds differ in colour alone
        scope([0.0, 0, 2, 0], pictures=2),
        scope([0.0, 0, 2, 0], setting="whole"),
    ]:
        assert not found.objects and found.differs.tolist() == [1] * 4
