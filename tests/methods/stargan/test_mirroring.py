import numpy as np
import pytest
from pictures import scene

from tenshot.methods.stargan.mirroring import survives_mirroring


@pytest.mark.parametrize(("marked", "survives"), [(np.s_[:, :8], False), (np.s_[:8], True)])
def test_left_and_right_are_not_mirrored_but_top_and_bottom_are(marked, survives):
    def read(index):
        picture = scene(index, 32, 32)
        (picture if index % 2 else picture[::-1, ::-1])[marked] = 255
        return picture

    assert survives_mirroring(np.eye(2, dtype=bool)[np.arange(20) % 2], read) == survives
