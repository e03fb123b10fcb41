import pytest
import timm
import torch
from pictures import scene
from torch.nn import functional as F

from tenshot import TenshotError
from tenshot.extractors import downloads
from tenshot.extractors.dino import DinoTokens, TokenCache
from tenshot.extractors.features import ImageNetScale, VggFeatures
from tenshot.extractors.mobilenet import Backbone
from tenshot.extractors.resnet18 import Resnet18Features
from tenshot.hardware import Hardware
from tenshot.io.picture import to_tensor

PICTURE = to_tensor(scene(0, 128, 128))


def relative_error(ours, theirs):
    return (ours - theirs).norm() / theirs.norm()


def test_the_folded_backbone_matches_timm():
    theirs = timm.create_model("mobilenetv3_large_100.ra_in1k", pretrained=True).eval()
    expected = theirs.forward_features(ImageNetScale()(PICTURE))
    assert relative_error(Backbone.pretrained()(PICTURE)[-1], expected) < 0.03  # float16 weights


def test_the_folded_resnet_matches_timm():
    theirs = timm.create_model("resnet18.tv_in1k", pretrained=True, features_only=True).eval()
    stages = zip(theirs(ImageNetScale()(PICTURE))[1:4], (0.77, 0.34, 0.22), strict=True)
    for ours, (stage, size) in zip(Resnet18Features.pretrained()(PICTURE), stages, strict=True):
        assert relative_error(size * ours, stage) < 1e-4


def test_dino_matches_timm():
    theirs = timm.create_model("vit_small_patch14_dinov2.lvd142m", pretrained=True, img_size=224)
    picture = to_tensor(scene(0, 224, 224))
    expected = theirs.eval().forward_features(ImageNetScale()(picture))[:, 1:]
    assert relative_error(DinoTokens()(picture), F.normalize(expected, dim=2)) < 1e-4


def test_the_cache_finds_only_the_tokens_that_it_lacks():
    tokens, passes = TokenCache(Hardware.choose("cpu", "float32")), []
    a, b, c = (to_tensor(scene(seed, 224, 224)) for seed in range(3))
    first = tokens([a, b])
    tokens.network.register_forward_hook(lambda *_: passes.append(1))
    second = tokens([c, a])
    assert len(passes) == 1 and torch.equal(second[1], first[0])
    torch.testing.assert_close(second[:1], tokens.network(c))


def test_the_reordered_and_scaled_vgg_matches_timm():
    layers = downloads.VGG16.network().features
    for ours, stop in zip(VggFeatures(torch.float32)(PICTURE), (9, 14, 19), strict=True):
        assert relative_error(3.5 * ours, layers[:stop](ImageNetScale()(PICTURE))) < 1e-4


def test_a_first_download_is_announced_and_its_failure_explained(monkeypatch, caplog):
    def offline(*_):
        raise ConnectionError

    monkeypatch.setattr(downloads, "hf_hub_download", offline)
    with pytest.raises(TenshotError, match=r"Cannot download timm/absent.*connect to the internet"):
        downloads.Weights("timm/absent", 12).fetch()
    assert "timm/absent (12 MB)" in caplog.text


def test_cached_weights_need_no_network(monkeypatch):
    path = downloads.MOBILENET.fetch()
    monkeypatch.delattr(downloads, "hf_hub_download")
    assert downloads.MOBILENET.fetch() == path
    assert path.stat().st_size / 1e6 == pytest.approx(downloads.MOBILENET.megabytes, abs=1)
