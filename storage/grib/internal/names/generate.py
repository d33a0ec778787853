"""Writes names.tsv.gz, the table of GRIB parameters: python generate.py ECCODES_DEFINITIONS GDAL_DATA

Names and units come from the definitions of ecCodes (ECMWF, Apache License 2.0), which hold the WMO's tables.
NCEP's abbreviations, which .idx files use, come from the copy of NCEP's tables in GDAL's data (MIT License).

The lines are sorted, and their fields are parted by tabs:
    edition.centre.discipline.category.number, conditions, name, units, description
    =ABBREVIATION, discipline.category.number
The centre is 0 for the WMO. Edition 1 has its table's version for the category. Of the lines of
one parameter, the first whose conditions hold is the right one.
"""

import csv
import gzip
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

Conditions = dict[str, str]
CENTRES = {0: "", 7: "localConcepts/kwbc", 98: "localConcepts/ecmf"}
NUMBERS = ("discipline", "parameterCategory", "table2Version", "parameterNumber", "indicatorOfParameter")
LETTERS = {
    "typeOfFirstFixedSurface": "t",
    "indicatorOfTypeOfLevel": "t",
    "level": "v",
    "typeOfSecondFixedSurface": "T",
    "typeOfStatisticalProcessing": "s",
    "lengthOfTimeRange": "h",
    "constituentType": "c",
    "aerosolType": "a",
}
IMPLIED = ("is_chemical", "is_aerosol", "localTablesVersion", "indicatorOfUnitForTimeRange")


def concept(path: Path) -> list[tuple[str, Conditions]]:
    text = re.sub(r"(?m)^#.*", "", path.read_text()) if path.exists() else ""
    entries = re.findall(r"(?ms)^'([^\n]*)' *= *\{(.*?)\}", text)
    return [(value, dict(re.findall(r"(\w+) *= *([^; ]+) *;", body))) for value, body in entries]


def numbers(conditions: Conditions) -> str:
    found = [conditions[key] for key in NUMBERS if key in conditions]
    return ".".join(["0"] * (3 - len(found)) + found)


def spelt(conditions: Conditions) -> str | None:
    """Returns the conditions as the reader takes them, or None if it cannot test one."""
    rest = {key: value for key, value in conditions.items() if key not in NUMBERS + IMPLIED}
    terms = []
    for letter, which in (("v", "First"), ("V", "Second")):
        value, scale = rest.pop(f"scaledValueOf{which}FixedSurface", None), rest.pop(f"scaleFactorOf{which}FixedSurface", "0")
        if value and value.isdigit():
            terms.append(f"{letter}{int(value) / 10 ** int(scale):g}")
    if not rest.keys() <= LETTERS.keys() or not all(value.isdigit() for value in rest.values()):
        return None
    return " ".join(terms + [LETTERS[key] + value for key, value in rest.items()])


def best(entries: list[tuple[str, Conditions]], conditions: Conditions) -> str | None:
    fitting = [(len(own), i, value) for i, (value, own) in enumerate(entries) if own.items() <= conditions.items()]
    return max(fitting)[2] if fitting else None


def parameters(definitions: Path, edition: int, centre: int) -> Iterator[tuple[str, int, str]]:
    master = definitions / f"grib{edition}"
    known: dict[tuple[str, str], list[tuple[str, Conditions]]] = defaultdict(list)
    for kind in ("shortName", "cfVarName", "units", "name"):
        for age in (".legacy", ".lte33", ""):  # Of two that fit as well, the later wins.
            for value, conditions in concept(master / CENTRES[centre] / f"{kind}{age}.def"):
                known[kind, numbers(conditions)].append((value, conditions))
    for key in {key for _, key in known}:
        for place, (_, conditions) in enumerate(known["shortName", key] + known["cfVarName", key]):
            name = best(known["cfVarName", key], conditions) or best(known["shortName", key], conditions) or ""
            units, description = (best(known[kind, key], conditions) or "" for kind in ("units", "name"))
            name = re.sub(r"^(\d+)(\w+)", r"\2\1", name)
            if (terms := spelt(conditions)) is not None and re.fullmatch(r"[A-Za-z]\w*", name):
                line = "\t".join([terms, name, units.strip("~"), description])
                yield f"{edition}.{centre}.{key}", -1000 * len(conditions) - place, line


def abbreviations(gdal: Path) -> Iterator[tuple[str, int, str]]:
    meanings = defaultdict(set)
    for path in gdal.glob("grib2_table_4_2_*.csv"):
        table = re.fullmatch(r"grib2_table_4_2_(\d+_\d+|local_NCEP)", path.stem)
        for row in csv.DictReader(path.read_text().splitlines()) if table else ():
            category = f"{row['prod']}.{row['cat']}" if "prod" in row else path.stem[len("grib2_table_4_2_") :].replace("_", ".")
            if row["subcat"].isdigit() and re.fullmatch(r"\w+", row["short_name"]):
                meanings[row["short_name"]].add(f"{category}.{row['subcat']}")
    return ((f"={name}", 0, found.pop()) for name, found in meanings.items() if len(found) == 1)


def main() -> None:
    definitions, gdal = map(Path, sys.argv[1:])
    rows = [row for edition in (1, 2) for centre in CENTRES for row in parameters(definitions, edition, centre)]
    lines = dict.fromkeys(f"{key}\t{line}\n" for key, _, line in sorted([*rows, *abbreviations(gdal)]))
    Path(__file__).with_name("names.tsv.gz").write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main()
