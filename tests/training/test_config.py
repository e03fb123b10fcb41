import pytest

from tenshot import TenshotError
from tenshot.methods.few_shot import RECIPES
from tenshot.training.config import configured


def test_a_file_from_notepad_changes_only_its_keys(tmp_path):
    path = tmp_path / "config.toml"
    path.write_bytes(b"\xef\xbb\xbfcycle = 3\r\nwidths = [8, 8, 16, 16]\r\n")
    recipe = configured(RECIPES, "fast", path)
    assert (recipe.cycle, recipe.widths, recipe.crop) == (3, (8, 8, 16, 16), RECIPES["fast"].crop)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lerning_rate = 0.1", "did you mean 'learning_rate'"),
        ("zzz = 1", "use learning_rate, .*, max_pictures, cycle"),
        ("crop = 50", "crop: .* multiple of 16"),
        ("batch = true", "batch: .* integer"),
        ("cycle = nan", "cycle"),
        ("cycle = 1,5", "not TOML.*line 1"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    (tmp_path / "config.toml").write_text(text)
    with pytest.raises(TenshotError, match=message):
        configured(RECIPES, "fast", tmp_path / "config.toml")
