"""Writes epsg.txt from the EPSG dataset, as PROJ's database has it. It needs pyproj.

Each line is a letter and a code, and then:

    U  the metres or the degrees in a unit
    E  an ellipsoid's semi-major axis, and its inverse flattening or 0
    M  a prime meridian's longitude
    D  a datum's E and M
    G  a geographic system's D and U
    C  a conversion's method, and what it has of: the origin's latitude and longitude, the
       false easting and northing, the scale, and two standard parallels; "-" for none
    P  a projected system's G, C and U

A method is GeoTIFF's number for it, or 1024 for the web's Mercator. One that has none is EPSG's number, negated.
"""

import math
import sqlite3
from pathlib import Path
from typing import Any

import pyproj

METHODS = {
    9807: 1, 9812: 3, 9815: 3, 9813: 4, 9804: 7, 9805: 7, 9802: 8, 9801: 9, 9820: 10, 9822: 11, 1125: 12, 9832: 12, 1119: 13,
    9810: 15, 9829: 15, 9809: 16, 1028: 17, 1029: 17, 9823: 17, 9842: 17, 9806: 18, 9840: 21, 9818: 22, 9811: 26,
    9808: 27, 9835: 28, 1024: 1024,
}  # fmt: skip
PLACED = {1, 7, 8, 9, 10, 11, 15, 28, 1024}  # The others are only named, so their parameters are left out.
# Variant B of the polar stereographic has its standard parallel for an origin, as in GeoTIFF.
COLUMNS = {8801: 0, 8821: 0, 8832: 0, 8802: 1, 8822: 1, 8833: 1, 8806: 2, 8826: 2, 8807: 3, 8827: 3, 8805: 4, 8823: 5, 8824: 6}
SEXAGESIMAL = 9110

db = sqlite3.connect(Path(pyproj.datadir.get_data_dir()) / "proj.db")
db.row_factory = sqlite3.Row


def rows(table: str, where: str = "1") -> list[Any]:
    return db.execute(f"SELECT * FROM {table} WHERE auth_name = 'EPSG' AND {where} ORDER BY CAST(code AS INTEGER)").fetchall()


UNITS = {
    int(row["code"]): math.degrees(row["conv_factor"]) if row["type"] == "angle" else row["conv_factor"]
    for row in rows("unit_of_measure", "conv_factor AND type != 'time' AND name NOT LIKE '% per %' OR code = 9202")
}


def measure(value: float, unit: int) -> float:
    if unit != SEXAGESIMAL:
        return float(value * UNITS[unit])
    degrees, rest = f"{abs(value):.11f}".split(".")
    return math.copysign(int(degrees) + int(rest[:2]) / 60 + float(f"{rest[2:4]}.{rest[4:]}") / 3600, value)


def unit_of(system: Any) -> int:
    where = f"coordinate_system_code = {system['coordinate_system_code']} AND coordinate_system_order = 1"
    return int(rows("axis", where)[0]["uom_code"])


def conversion(row: Any) -> list[Any]:
    method = METHODS.get(int(row["method_code"]), -int(row["method_code"]))
    found: list[float | None] = [None] * 7
    for i in range(1, 8):
        if method in PLACED and row[f"param{i}_code"]:
            found[COLUMNS[int(row[f"param{i}_code"])]] = measure(row[f"param{i}_value"], int(row[f"param{i}_uom_code"]))
    while found and found[-1] is None:
        found.pop()
    return [method, *found]


def main() -> None:
    version = db.execute("SELECT value FROM metadata WHERE key = 'EPSG.VERSION'").fetchone()[0]
    credit = f"Derived from the EPSG Geodetic Parameter Dataset {version}, which IOGP owns: https://epsg.org/terms-of-use.html"
    lines = [f"# Written by generate.py. {credit}"]

    def add(letter: str, code: Any, *values: Any) -> None:
        lines.append(" ".join([f"{letter}{code}", *("-" if value is None else f"{float(value):.13g}" for value in values)]))

    for code, size in UNITS.items():
        add("U", code, size)
    for row in rows("ellipsoid"):
        a, b = row["semi_major_axis"], row["semi_minor_axis"]
        add("E", row["code"], measure(a, int(row["uom_code"])), row["inv_flattening"] or (a / (a - b) if a != b else 0))
    for row in rows("prime_meridian"):
        add("M", row["code"], measure(row["longitude"], int(row["uom_code"])))
    for row in rows("geodetic_datum"):
        add("D", row["code"], row["ellipsoid_code"], row["prime_meridian_code"])
    for row in rows("geodetic_crs", "type LIKE 'geographic%'"):
        unit = unit_of(row)
        add("G", row["code"], row["datum_code"], unit if unit in UNITS else 9102)  # The others are ways to write degrees.
    projected = rows("projected_crs", "code <= 65535")
    used = {row["conversion_code"] for row in projected}
    for row in rows("conversion"):
        if row["code"] in used:
            add("C", row["code"], *conversion(row))
    for row in projected:
        add("P", row["code"], row["geodetic_crs_code"], row["conversion_code"], unit_of(row))
    Path(__file__).with_name("epsg.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
