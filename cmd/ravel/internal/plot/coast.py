"""Writes coast.bin, the outline of Natural Earth's 110m countries, which are in the public domain.

usage: coast.py ne_110m_admin_0_countries.geojson

Each line is its number of points, then each point's step from the last in hundredths
of a degree, longitude first. All are signed varints, as Go's encoding/binary has them.
"""

import json
import sys
from pathlib import Path

import shapely


def varint(number: int) -> bytes:
    rest, encoded = (number << 1) ^ (number >> 63), bytearray()
    while rest > 127:
        encoded.append(rest & 127 | 128)
        rest >>= 7
    return bytes([*encoded, rest])


features = json.loads(Path(sys.argv[1]).read_text())["features"]
land = shapely.union_all([shapely.make_valid(shapely.geometry.shape(f["geometry"])).buffer(0.002, join_style="mitre") for f in features])
# The edges of the map are no coast.
coast = shapely.line_merge(land.boundary.intersection(shapely.box(-179.99, -89, 179.99, 90))).simplify(0.01)
out, x, y = bytearray(), 0, 0
for line in coast.geoms:
    points = [(round(lon * 100), round(lat * 100)) for lon, lat in line.coords]
    if line.length > 0.5:
        out += varint(len(points))
        for lon, lat in points:
            out += varint(lon - x) + varint(lat - y)
            x, y = lon, lat
Path(__file__).with_name("coast.bin").write_bytes(out)
