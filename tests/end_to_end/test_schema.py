"""The JSON Schema and the reference page say what the program does."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

from program import ROOT, Background, configure, reload, run

SCHEMA = json.loads((ROOT / "config/config.schema.json").read_text())
MANUAL = (ROOT / "docs/configuration.md").read_text()
NAME = "any"
STRANGE = "qqqqqqqqqq"
# For the keys that a file does not take.
SOURCES = {"capture": "0", "transport": "rtsp://camera.example", "tls": "https://camera.example"}


def forms_of(node):
    """The alternatives that a schema allows, with references resolved."""
    if "$ref" in node:
        target = SCHEMA["$defs"][node["$ref"].split("/")[-1]]
        return forms_of(target | {key: node[key] for key in node.keys() - {"$ref"}})
    return [form for one in node["anyOf"] for form in forms_of(one)] if "anyOf" in node else [node]


def walk(node, path=()):
    """Yields each key's path and its schema."""
    yield path, node
    for form in forms_of(node):
        children = dict(form.get("properties", {}))
        if isinstance(form.get("additionalProperties"), dict):
            children[NAME] = form["additionalProperties"]
        for key, child in children.items():
            yield from walk(child, (*path, key))


KEYS = dict(walk(SCHEMA))


def keys_with(keyword):
    """A camera's sections that are the top level's over again are left out."""
    return [
        pytest.param(path, form, id=".".join(path) or "top")
        for path, node in KEYS.items()
        for form in forms_of(node)
        if keyword in form and path[2:3] not in [("detector",), ("tracker",), ("privacy",)]
    ]


def with_value(settings, path, value):
    if not path:
        return value
    return settings | {path[0]: with_value(settings.get(path[0], {}), path[1:], value)}


def complaint_about(path, value):
    """What `check` says of that key or of those below it."""
    Path("clip.mp4").touch()
    camera = {"source": next((SOURCES[key] for key in path if key in SOURCES), "clip.mp4")}
    configure(with_value({"cameras": {NAME: camera}}, path, value))
    lines = run("check", "-c", "shop.yaml", status=78).stderr.splitlines()
    return "\n".join(line for line in lines if line.startswith(f"shop.yaml:1: {'.'.join(path)}"))


@pytest.mark.parametrize(("path", "form"), keys_with("properties"))
def test_a_section_has_exactly_the_schemas_keys(path, form):
    known = re.search(r"the keys here are (.*)", complaint_about(path, {STRANGE: 1}))[1]
    assert set(known.split(", ")) == form["properties"].keys()


@pytest.mark.parametrize(("path", "form"), keys_with("minimum"))
def test_a_number_has_the_schemas_range(path, form):
    said = complaint_about(path, STRANGE)
    if "maximum" in form:
        assert f"from {form['minimum']} to {form['maximum']}," in said
    else:
        assert f"of {form['minimum']} bytes or more" in said
    assert ("whole number" in said) == ("integer" in form["type"])


@pytest.mark.parametrize(("path", "form"), keys_with("enum"))
def test_a_choice_has_the_schemas_words(path, form):
    assert f"one of {', '.join(map(str, form['enum']))}, not" in complaint_about(path, STRANGE)


@pytest.mark.parametrize(("path", "form"), keys_with("maxProperties"))
def test_a_list_of_names_has_the_schemas_limit(path, form):
    too_many = {f"n{index}": {} for index in range(form["maxProperties"] + 1)}
    assert f"limit of {form['maxProperties']} " in complaint_about(path, too_many)


def test_the_schemas_defaults_change_no_camera(man):
    bare = {"cameras": {NAME: {"source": man.path, "loop": True, "pace": True}}}
    spelt_out = bare
    for path, node in KEYS.items():
        is_set_already = path[-1:] in [("loop",), ("pace",), ("mirror",)]
        if (
            "default" in node
            and not {"cluster", "outputs", "zones", *SOURCES} & set(path)
            and not is_set_already
        ):
            spelt_out = with_value(spelt_out, path, node["default"])
    assert spelt_out["detector"]["rate"] == 5
    configure(bare)
    with Background("run", "-c", "shop.yaml") as daemon:
        daemon.status()
        configure(spelt_out)
        assert reload().stdout.endswith("0 changed, 0 removed, 1 untouched\n")


def name_in_manual(path):
    """A camera's keys stand without their section, and any name is NAME."""
    path = path[2:] if path[0] == "cameras" else path
    return ".".join("NAME" if key == NAME else key for key in path)


def test_the_reference_page_has_every_key_with_its_default_and_no_other():
    rows = {
        key: row
        for row in re.findall(r"^\| `[a-z].*", MANUAL, re.MULTILINE)
        for key in re.findall(r"`([\w.]+)`", row.split("|")[1])
    }
    assert rows.keys() <= {name_in_manual(path) for path in KEYS if path}
    for path, node in KEYS.items():
        is_section = any(other[:-1] == path for other in KEYS if other)
        if is_section or "model" in path[:-1] or path[-1] == NAME:
            continue
        row = rows[name_in_manual(path)]
        if "default" in node:
            assert json.dumps(node["default"]).strip('"') in re.split(r'[ |`"]', row), row
        for form in forms_of(node):
            assert all(str(form[end]) in row for end in ("minimum", "maximum") if end in form), row


@pytest.mark.parametrize("example", ["config/example.yaml", "systemd/config.yaml.in"])
def test_the_examples_fit_the_schema_and_a_misspelt_one_does_not(example):
    validator = jsonschema.Draft202012Validator(SCHEMA)
    validator.check_schema(SCHEMA)
    text = (ROOT / example).read_text()
    validator.validate(yaml.safe_load(text))
    assert not validator.is_valid(yaml.safe_load(text.replace("outputs:", "ouputs:")))
