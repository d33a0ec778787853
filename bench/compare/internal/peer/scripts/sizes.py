"""How large a dataset is at a scale."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Size:
    """Makes a dataset's cells proportional to a scale.

    From 0.1 up only the leading dimension changes, so chunks keep their size. Below that the grid
    gets coarser instead, so that even tiny data spans days and takes the same paths through a peer.
    """

    scale: float

    def length(self, full: int) -> int:
        return max(2, round(full * (self.scale if self.scale >= 0.1 else 0.4)))

    @property
    def stride(self) -> int:
        return 1 if self.scale >= 0.1 else round(float(np.sqrt(0.4 / self.scale)))

    def side(self, full: int) -> int:
        return max(2, full // self.stride)
