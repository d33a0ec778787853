"""Writes places.json: points of each projection, with the latitudes and longitudes that PROJ gives them."""

import json
import math
import random
from pathlib import Path
from typing import Any

import pyproj

SYSTEMS: list[tuple[Any, float, float, float]] = [  # with a centre and a reach, in the axes' units
    (32756, 5e5, 6e6, 9e5), (27700, 4e5, 5e5, 5e5), (3413, 0, 0, 4e6), (3031, 0, 0, 4e6), (32661, 2e6, 2e6, 2e6),
    (5070, 0, 2e6, 2e6), (3577, 0, -3e6, 2e6), (3034, 4e6, 3e6, 2e6), (3112, 0, -3e6, 2e6), (2263, 1e6, 2e5, 1e6),
    (3035, 4e6, 3e6, 3e6), (6931, 0, 0, 1.1e7), (6932, 0, 0, 6e6), (3395, 0, 0, 1.5e7), (3994, 0, 0, 1e7), (3857, 0, 0, 1.9e7),
    (6933, 0, 0, 9e6),
    ("+proj=lcc +lat_1=25 +lat_0=25 +lon_0=265 +R=6371229", 0, 1e6, 3e6),
    ("+proj=sinu +R=6371007.181", 0, 0, 7e6), ("+proj=sinu +lon_0=20 +ellps=WGS84", 0, 0, 7e6),
    ("+proj=geos +h=35786023 +lon_0=-137 +sweep=x +ellps=GRS80", 0, 0, 5.4e6),
    ("+proj=geos +h=35785831 +lon_0=140.7 +sweep=y +a=6378169 +b=6356583.8", 0, 0, 5.4e6),
    ({"grid_north_pole_latitude": 39.25, "grid_north_pole_longitude": -162}, 0, 0, 60),
    ({"grid_north_pole_latitude": -60.3, "grid_north_pole_longitude": 141.4, "north_pole_grid_longitude": 25}, 0, 0, 60),
]


def case(system: Any, x0: float, y0: float, reach: float) -> dict[str, Any]:
    if isinstance(system, dict):
        mapping = system | {"grid_mapping_name": "rotated_latitude_longitude"}
        crs, units = pyproj.CRS.from_cf(mapping), "degrees"
        plain = crs.source_crs
    else:
        crs = pyproj.CRS(system)
        kept = {k: v for k, v in crs.to_cf().items() if k == "grid_mapping_name" or not isinstance(v, str) or k.endswith("_axis")}
        mapping, units, plain = kept or {"crs_wkt": crs.to_wkt().split(",")[0]}, crs.axis_info[0].unit_name, crs.geodetic_crs
    transform, points = pyproj.Transformer.from_crs(crs, plain, always_xy=True).transform, []
    for _ in range(8):
        x, y = round(x0 + random.uniform(-reach, reach)), round(y0 + random.uniform(-reach, reach))
        lon, lat = transform(x, y)
        points.append([x, y, round(lat, 9), round(lon, 9)] if math.isfinite(lat) else [x, y])
    return {"name": str(system), "mapping": mapping, "units": units, "points": points}


random.seed(0)
lines = ",\n".join(json.dumps(case(*system)) for system in SYSTEMS)
Path(__file__).with_name("places.json").write_text(f"[\n{lines}\n]\n")
