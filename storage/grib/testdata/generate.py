"""Writes fixtures.zip: small GRIB files, and for each what ecCodes decodes from it. Needs eccodes, and opj_compress on the PATH."""

import json
import struct
import subprocess
import tempfile
import zipfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import eccodes as ec
import numpy as np

MISSING = 1e30
RNG = np.random.default_rng(0)
FILES: dict[str, bytes] = {}


def area(ni: int = 13, nj: int = 9, north: float = 52, west: float = 350, south: float = 48, east: float = 2) -> dict[str, Any]:
    corners = {"latitudeOfFirst": north, "longitudeOfFirst": west, "latitudeOfLast": south, "longitudeOfLast": east}
    steps = {"iDirectionIncrementInDegrees": 12 / (ni - 1), "jDirectionIncrementInDegrees": 4 / (nj - 1)}
    return {"Ni": ni, "Nj": nj, **{f"{key}GridPointInDegrees": value for key, value in corners.items()}, **steps}


def message(
    sample: str = "regular_ll_pl_grib2", grid: dict[str, Any] | None = None, *, holes: bool = False, flat: bool = False, **keys: Any
) -> bytes:
    """Returns a field that is smooth, noisy and constant in turn, so that every kind of group and block is written."""
    handle = ec.codes_grib_new_from_samples(sample)
    packing = {key: keys.pop(key) for key in ("packingType", "precision", "orderOfSpatialDifferencing") if key in keys}
    for key, value in {**(area() if grid is None else grid), "bitsPerValue": 16, "missingValue": MISSING, **keys}.items():
        ec.codes_set(handle, key, value)
    count = sum(ec.codes_get_array(handle, "pl")) if "reduced" in sample else ec.codes_get(handle, "Ni") * ec.codes_get(handle, "Nj")
    at = np.arange(count)
    values = np.where(at // 97 % 3 == 2, 271.0, 280 + 20 * np.sin(at / 11) + RNG.normal(size=count) * (at // 97 % 3))
    if holes:
        values[(at % 7 == 0) | (at // 40 % 4 == 1)] = MISSING
    values = np.full(count, 273.5) if flat else values
    ec.codes_set_values(handle, values)
    for key, value in packing.items():
        ec.codes_set(handle, key, value)
    if packing:
        ec.codes_set_values(handle, values)
    return bytes(ec.codes_get_message(handle))


def sections(data: bytes) -> dict[int, bytes]:
    found, at = {}, 16
    while at < len(data) - 4:
        length, number = struct.unpack_from(">IB", data, at)
        found[number], at = data[at + 5 : at + length], at + length
    return found


def assemble(*fields: dict[int, bytes]) -> bytes:
    body = b"".join(struct.pack(">IB", len(part) + 5, number) + part for field in fields for number, part in field.items())
    return b"GRIB\0\0\0\2" + struct.pack(">Q", len(body) + 20) + body + b"7777"


def jpeg(*options: str) -> bytes:
    """Codes a field's integers again with settings that ecCodes reads but does not write."""
    parts = sections(message(grid=area(49, 33)))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.pgm").write_bytes(b"P5\n49 33\n65535\n" + parts[7])
        subprocess.run(["opj_compress", "-i", "in.pgm", "-o", "out.j2k", "-n", "3", *options], cwd=folder, check=True, capture_output=True)
        return assemble({**parts, 5: parts[5][:4] + b"\0\x28" + parts[5][6:] + b"\0\xff", 7: Path(folder, "out.j2k").read_bytes()})


def run_length() -> bytes:
    description = struct.pack(">IHBHHB3H", 117, 200, 4, 3, 3, 1, 5, 25, 1000)
    return assemble({**sections(message()), 5: description, 7: bytes.fromhex("108523fb31")})


def shared_bitmap() -> bytes:
    first, second = (sections(message(holes=True, bitmapPresent=1, paramId=number)) for number in (131, 132))
    return assemble(first, {4: second[4], 5: second[5], 6: b"\xfe", 7: second[7]})


def projected(kind: str, edition: int, lat: float, lon: float, **keys: Any) -> bytes:
    grid = {
        "gridType": kind,
        "Ni": 7,
        "Nj": 5,
        "latitudeOfFirstGridPointInDegrees": lat,
        "longitudeOfFirstGridPointInDegrees": lon,
        "jScansPositively": 1,
    }
    return message(f"regular_ll_pl_grib{edition}", {**grid, **keys})


def statistic(start: int, end: int, kind: str = "accum", template: int = 8, **keys: Any) -> bytes:
    numbers: dict[str, Any] = {"parameterCategory": 1, "parameterNumber": 8, "typeOfFirstFixedSurface": 1}
    return message(centre=7, productDefinitionTemplateNumber=template, **numbers, stepType=kind, stepRange=f"{start}-{end}", **keys)


def decoded(data: bytes) -> list[dict[str, Any]]:
    fields = []
    ec.codes_grib_multi_support_on()
    with tempfile.TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        while (handle := ec.codes_grib_new_from_file(file)) is not None:
            ec.codes_set(handle, "missingValue", MISSING)
            values = ec.codes_get_values(handle)
            if ec.codes_is_defined(handle, "alternativeRowScanning") and ec.codes_get(handle, "alternativeRowScanning"):
                rows = values.reshape(ec.codes_get(handle, "Nj"), -1)
                rows[1::2] = rows[1::2, ::-1]
                ec.codes_set(handle, "alternativeRowScanning", 0)
            places = [ec.codes_get_array(handle, key).round(5) for key in ("latitudes", "longitudes")]
            if ec.codes_get(handle, "jPointsAreConsecutive"):
                values, *places = (array.reshape(ec.codes_get(handle, "Ni"), -1).T.ravel() for array in (values, *places))
            time, valid = (
                datetime.strptime(f"{ec.codes_get(handle, key + 'Date')}{ec.codes_get(handle, key + 'Time'):04}", "%Y%m%d%H%M")
                .replace(tzinfo=UTC)
                .timestamp()
                for key in ("data", "validity")
            )
            at = {
                "time": time,
                "step": valid - time,
                "valid_time": valid,
                ec.codes_get(handle, "typeOfLevel"): ec.codes_get(handle, "level", float),
            }
            if ec.codes_is_defined(handle, "number"):
                at["number"] = ec.codes_get(handle, "number")
            cells = [None if value == MISSING else float(np.float32(value)) for value in values]
            fields.append(
                {
                    "name": ec.codes_get(handle, "cfVarName"),
                    "at": at,
                    "values": cells,
                    "latitude": places[0].tolist(),
                    "longitude": places[1].tolist(),
                }
            )
    return fields


def add(name: str, *messages: bytes, names: str = "") -> None:
    """The names are given where they cannot be cfgrib's."""
    FILES[f"{name}.grib"] = b"".join(messages)
    fields = decoded(FILES[f"{name}.grib"])
    for field, own in zip(fields, names.split(), strict=True) if names else ():
        field["name"] = own
    FILES[f"{name}.json"] = json.dumps(fields).encode()


def add_packings() -> None:
    def by_level(**keys: Any) -> list[bytes]:
        variants: list[dict[str, Any]] = [{"bitsPerValue": bits} for bits in (3, 8, 12, 16, 24)]
        variants += [{"flat": True}, {"holes": True, "bitmapPresent": 1}, {"decimalScaleFactor": 2}]
        return [message(grid=area(25, 17), level=100 * (i + 1), **keys, **variant) for i, variant in enumerate(variants)]

    add("edition1", *by_level(sample="regular_ll_pl_grib1"))
    for kind in ("simple", "complex", "complex_spatial_differencing", "png", "ccsds", "jpeg"):
        add(kind, *by_level(packingType=f"grid_{kind}"))
    add("second_differences", *by_level(packingType="grid_complex_spatial_differencing", orderOfSpatialDifferencing=2))
    for order in (1, 2):
        add(
            f"missing_inside_{order}",
            message(holes=True, packingType="grid_complex_spatial_differencing", orderOfSpatialDifferencing=order),
        )
    add("ieee", *(message(level=100 * precision, packingType="grid_ieee", precision=precision) for precision in (1, 2)))
    add("run_length", run_length())
    add("jpeg_tiles", jpeg("-t", "19,14", "-b", "8,4", "-SOP", "-EPH", "-TP", "R"))
    add("jpeg_lossy", jpeg("-r", "8"))
    for progression in ("LRCP", "RLCP", "RPCL"):
        add(f"jpeg_{progression}", jpeg("-p", progression, "-r", "9,4,1", "-c", "[16,16],[16,16],[8,8]", "-d", "3,5"))


def add_grids() -> None:
    add("northwards_westwards", message(grid=area(north=48, south=52, west=2, east=350), jScansPositively=1, iScansNegatively=1))
    add("by_columns", message(jPointsAreConsecutive=1))
    parts = sections(message())
    add("alternating", assemble({**parts, 3: parts[3][:-1] + b"\x10"}))
    cone = {"LoVInDegrees": 265, "Latin1InDegrees": 25, "Latin2InDegrees": 40, "DxInMetres": 90000, "DyInMetres": 80000}
    plane = {"orientationOfTheGridInDegrees": 250, "DxInMetres": 90000, "DyInMetres": 80000}
    for edition in (1, 2):
        add(f"gaussian{edition}", message(f"regular_gg_pl_grib{edition}", {}, bitsPerValue=2))
        add(f"reduced{edition}", message(f"reduced_gg_pl_32_grib{edition}", {}, bitsPerValue=2))
        pole = {"latitudeOfSouthernPoleInDegrees": -40, "longitudeOfSouthernPoleInDegrees": 10}
        add(f"rotated{edition}", message(f"rotated_ll_pl_grib{edition}", {**area(), **pole}))
        true_at = {"LaDInDegrees": 25} if edition == 2 else {}
        add(f"lambert{edition}", projected("lambert", edition, 20, 230, **cone, **true_at))
    add("lambert_spheroid", projected("lambert", 2, 20, 230, **cone, LaDInDegrees=25, shapeOfTheEarth=5))
    add("polar1", projected("polar_stereographic", 1, 30, 220, **plane))
    add("polar_south", projected("polar_stereographic", 2, -50, 220, **plane, LaDInDegrees=-71, projectionCentreFlag=128))
    last = {"latitudeOfLastGridPointInDegrees": 18, "longitudeOfLastGridPointInDegrees": 183}
    add(
        "mercator",
        projected("mercator", 2, 15, 178, **last, LaDInDegrees=20, DiInMetres=90000, DjInMetres=80000, orientationOfTheGridInDegrees=0),
    )
    add("two_grids", message(), projected("lambert", 2, 20, 230, **cone, LaDInDegrees=25), names="t t_grid2")


def add_products() -> None:
    old = "regular_ll_pl_grib1"
    members: list[dict[str, Any]] = [
        {"number": n, "dataDate": d, "step": s, "level": p}
        for n in (0, 3)
        for d in (20240228, 20240229)
        for s in (0, 30)
        for p in (500, 850)
    ]
    add("ensemble", *(message(productDefinitionTemplateNumber=1, **keys) for keys in members[:-1]))
    add(
        "editions",
        message(old, paramId=130, level=500),
        bytes(37),
        b"\1\r\r\n001 \r\r\nHTXA50 ECMF 231200\r\r\n",
        message(level=850),
        b"\r\r\n\3",
    )
    add("near_ground", *(message("regular_ll_sfc_grib2", paramId=number) for number in (167, 165, 134, 151, 228246)))
    add(
        "soil",
        *(
            message("regular_ll_sfc_grib1", paramId=p, indicatorOfTypeOfLevel=112, topLevel=t, bottomLevel=b)
            for p, t, b in ((139, 0, 7), (170, 7, 28))
        ),
    )
    add(
        "ranges1",
        *(message(old, paramId=130, timeRangeIndicator=kind, P1=2, P2=9) for kind in (0, 3, 4, 113, 123)),
        names="t t_avg t_accum t_avgfc t_avgua",
    )
    add("long_step1", message(old, paramId=130, timeRangeIndicator=10, P1=2, P2=9))
    add("shared_bitmap", shared_bitmap())
    add(
        "level_types", message(), message(typeOfLevel="tropopause"), message(typeOfLevel="hybrid", level=3), names="t t_tropopause t_hybrid"
    )
    add("periods", *(statistic(*hours) for hours in ((0, 6), (0, 6), (6, 9), (0, 9), (6, 12), (0, 12))), names="tp tp_6h tp_3h tp tp_6h tp")
    add("statistics", statistic(0, 6), statistic(0, 6, "max"), names="tp_accum tp_max")
    limits: list[dict[str, Any]] = [
        {"probabilityType": 1, "scaleFactorOfUpperLimit": 2, "scaledValueOfUpperLimit": value} for value in (25, 1000)
    ]
    add("thresholds", statistic(0, 6), *(statistic(0, 6, template=9, **keys) for keys in limits), names="tp tp_prob_gt_0p25 tp_prob_gt_10")
    layers: list[dict[str, Any]] = [{"typeOfLevel": "heightAboveGroundLayer", "topLevel": 0, "bottomLevel": top} for top in (1000, 6000)]
    add("layers", *(message(**keys) for keys in layers), names="t_0_1000 t_0_6000")
    add(
        "repeats", message(), message(), message(centre=161, discipline=209, parameterCategory=9, parameterNumber=3), names="t t_2 p209_9_3"
    )


def add_refusals() -> None:
    parts = sections(message(paramId=131))
    FILES["refused.grib"] = b"".join([
        message(),
        bytes(ec.codes_get_message(ec.codes_grib_new_from_samples("sh_pl_grib2"))),
        assemble({**parts, 4: parts[4][:2] + b"\x03\xe8" + parts[4][4:]}),
        message("regular_ll_pl_grib1", area(25, 17), paramId=132, packingType="grid_second_order"),
    ])  # fmt: skip


def add_indexed() -> None:
    """Files whose messages the tests pad, and so give offsets. The lines are as NCEP and ECMWF write them."""
    lines = [
        (message(centre=7, step=6, level=500), "TMP:500 mb:6 hour fcst:"),
        (message(centre=7, step=6, level=850), "TMP:850 mb:6 hour fcst:"),
        (message(centre=7, step=6, typeOfLevel="heightAboveGround", level=2), "TMP:2 m above ground:6 hour fcst:"),
        (statistic(0, 6), "APCP:surface:0-6 hour acc fcst:"),
        (message(centre=7, step=6, parameterNumber=250, level=500), "var discipline=0 parmcat=0 parm=250:500 mb:6 hour fcst:"),
        (message(centre=7, step=6, paramId=131, level=500), "UGRD:500 mb:6 hour fcst:"),
    ]
    add("ncep", *(data for data, _ in lines), names="t t t2m tp p0_0_250 u")
    FILES["ncep.lines"] = "\n".join(f"d=2007032312:{line}" for _, line in lines).encode()
    keys = [(name, level, number) for name in "tu" for level in (500, 850) for number in (1, 2)]
    add(
        "ecmwf",
        *(
            message(productDefinitionTemplateNumber=1, shortName=name, level=level, number=n, packingType="grid_ccsds")
            for name, level, n in keys
        ),
    )
    FILES["ecmwf.lines"] = "\n".join(
        f'"step": "0", "levtype": "pl", "levelist": "{level}", "param": "{name}", "number": "{n}"' for name, level, n in keys
    ).encode()


def main() -> None:
    for adder in (add_packings, add_grids, add_products, add_refusals, add_indexed):
        adder()
    with zipfile.ZipFile(Path(__file__).with_name("fixtures.zip"), "w") as archive:
        for name, data in FILES.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 9)


if __name__ == "__main__":
    main()
