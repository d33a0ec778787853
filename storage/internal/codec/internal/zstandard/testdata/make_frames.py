"""Writes frames.zip: frames by the reference library, whose choices differ from those of the Go encoder.

Run it in this folder, with numcodecs installed.
"""

import zipfile

import numcodecs
import numpy as np


def main() -> None:
    random = np.random.default_rng(1)
    walk = np.cumsum(random.normal(0, 1, 3000))
    rain = np.where(random.random(70000) < 0.01, random.gamma(1, 2, 70000).round(), 0).astype("<f4")
    plains = {
        "floats": (walk.round() / 16 + 280).astype("<f4").tobytes(),
        "planes": walk.astype("<i2").view("u1").reshape(-1, 2).T.tobytes(),
        "rain": rain.tobytes(),
        "digits": random.binomial(6, 0.3, 200).astype("u1").tobytes(),
        "zeros": bytes(300000),
        "counter": np.arange(600, dtype="<i8").tobytes(),
    }
    with zipfile.ZipFile("frames.zip", "w") as archive:
        for name, plain in plains.items():
            for level in [-1, 1, 3, 9, 19]:
                frame = numcodecs.Zstd(level, checksum=level != 3).encode(plain)
                archive.writestr(zipfile.ZipInfo(f"{name}-{level}"), frame)


if __name__ == "__main__":
    main()
