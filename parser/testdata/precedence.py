"""Writes precedence.txt: random expressions, each with the tree that DuckDB's parser makes of it.

Usage: python precedence.py [COUNT] > precedence.txt
"""

import json
import random
import sys
from typing import Any

import duckdb

INFIX = [
    *["+", "-", "*", "/", "//", "%", "^", "**", "||", "&", "|", "<<", ">>"],
    *["=", "==", "<>", "!=", "<", ">=", "AND", "OR", "LIKE", "NOT ILIKE"],
    *["IS DISTINCT FROM", "IS NOT DISTINCT FROM", "BETWEEN x AND", "NOT BETWEEN x + y AND"],
]
PREFIX = ["-", "+", "~", "NOT"]
POSTFIX = ["IS NULL", "IS NOT NULL", "ISNULL", "::BIGINT", "IN (x, y)", "NOT IN (x)"]
NAMES = {
    "COMPARE_EQUAL": "=",
    "COMPARE_NOTEQUAL": "<>",
    "COMPARE_LESSTHAN": "<",
    "COMPARE_GREATERTHANOREQUALTO": ">=",
    "COMPARE_DISTINCT_FROM": "is distinct from",
    "COMPARE_NOT_DISTINCT_FROM": "is not distinct from",
    "COMPARE_BETWEEN": "between",
    "COMPARE_IN": "in",
    "COMPARE_NOT_IN": "not in",
    "CONJUNCTION_AND": "and",
    "CONJUNCTION_OR": "or",
    "OPERATOR_NOT": "not",
    "OPERATOR_IS_NULL": "is null",
    "OPERATOR_IS_NOT_NULL": "is not null",
    "OPERATOR_CAST": "cast BIGINT",
    "**": "^",
    "~~": "like",
    "!~~*": "not ilike",
}


def expression(rng: random.Random) -> str:
    words = []
    for name in "abcde"[: rng.randint(2, 5)]:
        words.append(rng.choice(INFIX))
        while rng.random() < 0.15:
            words.append(rng.choice(PREFIX))
        words.append(name)
        while rng.random() < 0.15:
            words.append(rng.choice(POSTFIX))
    return " ".join(words[1:])


def tree(node: dict[str, Any]) -> str:
    if "column_names" in node:
        return str(node["column_names"][0])
    name = node.get("function_name", node["type"])
    name = NAMES.get(name, name)
    sides = [node[key] for key in ("child", "left", "right", "input", "lower", "upper") if key in node]
    arguments = " ".join(tree(child) for child in node.get("children", sides))
    if name.startswith("not "):
        return f"(not ({name[4:]} {arguments}))"
    return f"({name} {arguments})"


def main() -> None:
    rng = random.Random(1)
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 500
    while count:
        text = expression(rng)
        if any(f"{symbol} NOT " in text for symbol in ("|", "&", "<<", ">>", "==")):
            continue  # DuckDB rejects these, though it takes `a + NOT b`; Ravel takes both.
        [(answer,)] = duckdb.execute("SELECT json_serialize_sql(?::VARCHAR)", [f"SELECT {text}"]).fetchall()
        parsed = json.loads(answer)
        expected = "error" if parsed["error"] else tree(parsed["statements"][0]["node"]["select_list"][0])
        # DuckDB folds NOT into a comparison or an IN as it parses, which hides the tree.
        negations = text.count("NOT") - text.count("IS NOT")
        if parsed["error"] or expected.count("(not ") == negations:
            print(f"{text}\t{expected}")
            count -= 1


if __name__ == "__main__":
    main()
