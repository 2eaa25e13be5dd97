"""Each vendor's documented limits on tool declarations, written apart from the code that must keep them."""

import re

import jsonschema

VENDORS = ["claude", "openai", "openai-responses", "gemini", "deepseek", "bedrock", "ollama"]
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
STRUCTURE = {"type", "description", "enum", "items", "properties", "required"}
BOUNDS = {"minimum", "maximum", "minItems", "maxItems", "format"}
OLLAMA = STRUCTURE | {"anyOf"}
GEMINI = STRUCTURE | BOUNDS | {"nullable", "minLength", "maxLength", "pattern"}
STRICT = OLLAMA | BOUNDS | {"additionalProperties", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "pattern"}
STRICT_FORMATS = {"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}


def declarations(vendor, tools):
    """By name, each with its schema under "schema"."""
    if vendor == "gemini":
        [tools] = [tool["functionDeclarations"] for tool in tools]
    cores = [tool.get("function") or tool.get("toolSpec") or tool for tool in tools]
    keys = ("input_schema", "parameters", "parametersJsonSchema")
    named = {core["name"]: {**core, "schema": next((core[key] for key in keys if key in core),
                                                   core.get("inputSchema", {}).get("json"))} for core in cores}
    assert len(named) == len(cores)
    return named


def nodes(schema):
    yield schema
    children = [*schema.get("properties", {}).values(), *schema.get("anyOf", [])]
    for child in children + ([schema["items"]] if "items" in schema else []):
        yield from nodes(child)


def check_gemini(node):
    assert set(node) <= GEMINI and node["type"] in {"STRING", "NUMBER", "INTEGER", "BOOLEAN", "ARRAY", "OBJECT"}
    assert all(isinstance(choice, str) and choice for choice in node.get("enum", []))
    assert node.get({"OBJECT": "properties", "ARRAY": "items"}.get(node["type"], "type"))


def check_strict(node):
    assert set(node) <= STRICT and ("type" in node) != ("anyOf" in node)
    assert node.get("format", "date") in STRICT_FORMATS
    if "object" in node.get("type", ""):
        assert node["additionalProperties"] is False and node["required"] == list(node["properties"])


def check(vendor, declaration):
    assert NAME.fullmatch(declaration["name"]) and 0 < len(declaration["description"]) <= 1024
    assert ("strict" in declaration) == vendor.startswith("openai")
    schema, openapi = declaration["schema"], vendor == "gemini" and "parameters" in declaration
    if vendor == "gemini" and schema is None:
        return
    assert not (openapi and "parametersJsonSchema" in declaration)
    assert schema["type"].lower() == "object" and not {"anyOf", "enum", "not"} & set(schema)
    assert "confirmed" not in schema["properties"]
    if not openapi:
        jsonschema.Draft202012Validator.check_schema(schema)
    for node in nodes(schema):
        assert not {"$ref", "$schema", "oneOf", "allOf", "const"} & set(node)
        assert all(NAME.fullmatch(name) for name in node.get("properties", {}))
        assert set(node.get("required", [])) <= set(node.get("properties", {}))
        assert "array" not in node.get("type", "") or "items" in node
        assert vendor != "ollama" or set(node) <= OLLAMA
        if openapi:
            check_gemini(node)
        if declaration.get("strict"):
            check_strict(node)
