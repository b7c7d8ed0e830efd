"""Compares the numbered rules in spec/rules/ with the tests that name them."""

import ast
import re

_ROW = re.compile(r"^\| ([A-Z]+-\d+) \| (.*) \|$", re.MULTILINE)
_MEANING = "*Meaning only.*"
_WAITS = re.compile(r"\*Waits for `([^`]+)`\.\*")


def stated(pages):
    """Return the ID and the text of every rule in these Markdown texts."""
    return [row for page in pages for row in _ROW.findall(page)]


def named(source):
    """Return the IDs in a module's `rule(...)` markers. It is read, not run, so a partial run sees them all."""
    return {
        argument.value
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "pytest.mark.rule"
        for argument in node.args
    }


def problems(rules, tested, exists):
    """List what is amiss. `exists` says whether a route (`POST /path`) or a command (`memhold verify`) is there."""
    ids = [id for id, _ in rules]
    found = [f"{id} is stated twice" for id in sorted(set(ids)) if ids.count(id) > 1]
    found += [f"a test names {id}, which is no rule" for id in sorted(tested - set(ids))]
    for id, text in rules:
        if waits := _WAITS.search(text):
            if exists(waits[1]):
                found.append(f"{id} waits for {waits[1]}, which exists")
        elif id not in tested and _MEANING not in text:
            found.append(f"{id} has no test")
    return found
