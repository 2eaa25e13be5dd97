"""swpm tools, and `run` answering a model's calls, for each vendor."""

import json
import os
import re
import shutil

import jsonschema
import pytest

from support import vendor_rules
from support.tools import npm_modules
from support.user import write_files, write_skill
from support.vendor_rules import VENDORS

SDKS = ["typescript@5.9.3", "@types/node@20.9.5", "@anthropic-ai/sdk@1.25.0", "openai@7.83.0", "@google/genai@3.12.0",
        "@aws-sdk/client-bedrock-runtime@3.1199.0", "ollama@0.6.4"]
LONG = "a" * 60
SCHEMAS = {
    "acme/echo": {"type": "object", "required": ["text"], "properties": {
        "text": {"type": "string", "minLength": 2, "format": "uri"},
        "max-rows": {"type": "integer", "minimum": 1, "default": 5},
        "max_rows": {"enum": ["few", "many"]},
        "rows": {"type": "array", "items": {"$ref": "#/$defs/row"}},
        "note": {"type": ["string", "null"]},
        "confirmed": {"type": "boolean"},
    }, "$defs": {"row": {"type": "object", "properties": {"列 1": {"type": "number"}, "size": {"type": "integer"}}}}},
    "acme-echo": None,
    "3d": {"type": "object", "properties": {"free": {"type": "object"}, "any": True, "list": {"type": "array"}}},
    f"{LONG}/{LONG}-one": {"$schema": "http://json-schema.org/draft-07/schema#", "$ref": "#/definitions/tree",
                           "definitions": {"tree": {"type": "object", "properties": {
                               "confirmed": {}, "children": {"items": {"$ref": "#/definitions/tree"}}}}}},
    f"{LONG}/{LONG}-two": {"type": "object", "allOf": [{"properties": {"n": {"enum": [1, 2]}}, "required": ["n"]}],
                           "oneOf": [{"properties": {"do": {"const": "add"}, "a": {"type": "string"}},
                                      "required": ["a"]},
                                     {"properties": {"do": {"const": "cut"}, "a": {"type": "integer"}}}]},
}


@pytest.fixture
def skills(user):
    for name, schema in SCHEMAS.items():
        write_skill(user.project / "skills" / name, name, entry="run", files={"run": "#!/bin/sh\ncat\n"},
                    **({"parameters": schema} if schema else {}))
    write_skill(user.project / "skills/prose")


def declared(user, vendor, *arguments):
    return vendor_rules.declarations(vendor, user.swpm("tools", "--for", vendor, *arguments).json)


def call_for(vendor, name, arguments):
    """A lone call, and a whole response that holds it."""
    if vendor == "claude":
        call = {"type": "tool_use", "id": "c1", "name": name, "input": arguments}
        return call, {"role": "assistant", "content": [{"type": "text", "text": "Now"}, call]}
    if vendor == "openai-responses":
        call = {"type": "function_call", "id": "f1", "call_id": "c1", "name": name, "arguments": json.dumps(arguments)}
        return call, {"output": [call]}
    if vendor == "gemini":
        call = {"functionCall": {"id": "c1", "name": name, "args": arguments}}
        return call, {"candidates": [{"content": {"parts": [call]}}]}
    if vendor == "bedrock":
        call = {"toolUse": {"toolUseId": "c1", "name": name, "input": arguments}}
        return call, {"output": {"message": {"content": [call]}}}
    if vendor == "ollama":
        call = {"function": {"name": name, "arguments": arguments}}
        return call, {"message": {"tool_calls": [call]}}
    if vendor == "markdown":
        call = {"tool": name, "arguments": arguments}
        return call, f"I will look.\r\n```tool\r\n{json.dumps(call, indent=1)}\r\n```\r\n"
    call = {"id": "c1", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return call, {"choices": [{"message": {"content": None, "tool_calls": [call]}}]}


def result_for(vendor, name, value):
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    return {
        "claude": {"type": "tool_result", "tool_use_id": "c1", "content": text, "is_error": False},
        "openai-responses": {"type": "function_call_output", "call_id": "c1", "output": text},
        "gemini": {"functionResponse": {"id": "c1", "name": name, "response": {"output": value}}},
        "bedrock": {"toolResult": {"toolUseId": "c1", "content": [{"json": value}], "status": "success"}},
        "ollama": {"role": "tool", "tool_name": name, "content": text},
        "markdown": {"tool": name, "result": value},
    }.get(vendor, {"role": "tool", "tool_call_id": "c1", "content": text})


def answer(user, vendor, request, status=0):
    return user.swpm("run", "--for", vendor, "--args", "-", input=json.dumps(request), status=status)


@pytest.mark.parametrize("vendor", VENDORS)
def test_declarations_keep_each_vendors_rules(user, skills, vendor):
    tools = declared(user, vendor)
    assert {"acme__echo", "acme_echo", "N3d", "sanctions_screen"} <= set(tools) and "prose" not in tools
    for declaration in tools.values():
        vendor_rules.check(vendor, declaration)


def test_a_dropped_rule_is_stated_in_words(user, skills):
    properties = declared(user, "ollama", "acme/echo")["acme__echo"]["schema"]["properties"]
    assert properties["text"] == {"type": "string", "description": '(format: "uri", minLength: 2)'}


def test_the_tight_forms_are_used_where_they_lose_nothing(user, skills):
    openai, gemini = declared(user, "openai"), declared(user, "gemini")
    assert openai["acme__echo"]["strict"] and not openai["N3d"]["strict"]
    assert "parameters" in gemini["acme__echo"] and "parametersJsonSchema" in gemini["N3d"]


def test_a_choice_at_the_top_becomes_one_object(user, skills):
    [tool] = declared(user, "claude", f"{LONG}/{LONG}-two").values()
    assert tool["schema"]["required"] == ["n"] and tool["schema"]["properties"]["do"]["enum"] == ["add", "cut"]
    for arguments in ({"n": 1, "do": "add", "a": "x"}, {"n": 2, "do": "cut", "a": 3}):
        jsonschema.validate(arguments, tool["schema"])


def test_references_cannot_blow_a_schema_up(user):
    levels = {f"d{n}": {"description": "x" * 2000, "properties": {k: {"$ref": f"#/$defs/d{n + 1}"} for k in "abcdefgh"}}
              for n in range(20)}
    write_skill(user.project / "skills/wide", entry="run", files={"run": "#!/bin/sh\n"},
                parameters={"type": "object", "$ref": "#/$defs/d0", "$defs": {**levels, "d20": {}}})
    [tool] = declared(user, "claude", "wide").values()
    vendor_rules.check("claude", tool)
    assert len(json.dumps(tool["schema"])) < 256 * 1024


def test_every_name_maps_back(user, skills):
    for skill in SCHEMAS:
        [name] = declared(user, "claude", skill)
        assert user.swpm("tools", "--for", "claude", name).json[0]["description"] == f"Does the work of {skill}."


def test_arguments_return_to_the_skills_own_names_without_strict_modes_nulls(user, skills):
    schema = declared(user, "openai")["acme__echo"]["schema"]
    _, renamed, *_ = schema["properties"]
    column, _ = schema["properties"]["rows"]["items"]["properties"]
    arguments = {"text": "a:b", renamed: 3, "max_rows": None, "rows": [{column: 1.5, "size": None}], "note": None}
    jsonschema.validate(arguments, schema)
    content = answer(user, "openai", call_for("openai", "acme__echo", arguments)[0]).json["content"]
    assert json.loads(content) == {"text": "a:b", "max-rows": 3, "rows": [{"列 1": 1.5}], "note": None}


@pytest.mark.parametrize("vendor", [*VENDORS, "markdown"])
def test_calls_are_answered_in_the_vendors_shape(user, skills, vendor):
    call, response = call_for(vendor, "acme_echo", {"é": [1], "confirmed": True})
    result = result_for(vendor, "acme_echo", {"é": [1]})
    assert answer(user, vendor, call).json == result
    assert answer(user, vendor, response).json == [result]
    failure = answer(user, vendor, call_for(vendor, "acme__echo", {"text": 7})[0], status=4)
    assert "invalid_arguments" in failure.stdout and len(failure.json) == len(result)


def test_a_models_mistakes_are_results_and_the_other_calls_go_on(user, skills):
    calls = [call_for("openai", name, {})[0] for name in ("acme_ehco", "acme_echo", "acme_echo", "acme_echo")]
    calls[1]["function"]["arguments"] = '{"cut off'
    calls[2]["function"]["arguments"] = "[1]"
    calls[3]["function"]["arguments"] = ""
    results = [json.loads(result["content"]) for result in answer(user, "openai", calls, status=1).json]
    assert [result["error"]["code"] for result in results[:3]] == ["not_found", *["invalid_arguments"] * 2]
    assert results[3] == {}


def test_a_request_in_no_or_another_shape_is_refused(user, skills):
    assert answer(user, "claude", {"role": "assistant", "content": "Done."}).json == []
    assert "look like those of claude" in answer(user, "openai", call_for("claude", "acme_echo", {})[1], status=2).text
    assert "neither" in answer(user, "claude", {"text": "x"}, status=2).text
    assert "`id`" in answer(user, "claude", {"type": "tool_use", "name": "acme_echo"}, status=2).text


def test_choosing_tools(user, skills):
    assert list(declared(user, "claude", "--task", "screen a name for sanctions", "-k", "1")) == ["sanctions_screen"]
    assert list(declared(user, "claude", "3d", "N3d")) == ["N3d"]
    assert "no code to call" in user.swpm("tools", "--for", "claude", "prose", status=1).stderr
    assert "bedrock" in user.swpm("tools", "--for", "gpt", status=2).stderr
    assert "bedrock" in user.swpm("tools", status=2).stderr


def test_markdown_keeps_choices_and_nesting(user, skills):
    text = user.swpm("tools", "--for", "markdown", "acme/echo").stdout
    assert '- `max_rows` (one of ["few","many"])\n- `rows` (array of object)\n' in text
    assert "\n  - `size` (integer)\n" in text and "confirmed" not in text


TYPES = {
    "claude": ("Anthropic.Tool[]", "Anthropic.ToolResultBlockParam[]"),
    "openai": ("OpenAI.ChatCompletionFunctionTool[]", "OpenAI.ChatCompletionToolMessageParam[]"),
    "deepseek": ("OpenAI.ChatCompletionFunctionTool[]", "OpenAI.ChatCompletionToolMessageParam[]"),
    "openai-responses": ("OpenAI.Responses.FunctionTool[]", "OpenAI.Responses.ResponseInputItem.FunctionCallOutput[]"),
    "gemini": ("Gemini.Tool[]", "Gemini.Part[]"),
    "bedrock": ("Bedrock.Tool[]", "Bedrock.ContentBlock[]"),
    "ollama": ("Ollama.Tool[]", "Ollama.Message[]"),
}
IMPORTS = """
import type Anthropic from "@anthropic-ai/sdk";
import type OpenAI from "openai";
import * as Gemini from "@google/genai";
import type * as Bedrock from "@aws-sdk/client-bedrock-runtime";
import type * as Ollama from "ollama";
"""


def typescript(vendor, tools):
    if vendor == "ollama":  # Its server also reads these, which its SDK's types leave out.
        for tool in tools:
            for schema in tool["function"]["parameters"]["properties"].values():
                for key in ("properties", "required", "anyOf"):
                    schema.pop(key, None)
    text = json.dumps(tools)
    return re.sub(r'"type": "([A-Z]+)"', r'"type": Gemini.Type.\1', text) if vendor == "gemini" else text


@pytest.mark.unsanitized
def test_shapes_fit_the_vendors_sdk_types(user, skills):
    """Skillware's 16 bundles join in where the real repositories are at hand."""
    bundles = os.environ.get("SWPM_TEST_REPOS")
    if bundles:
        user.env["SWPM_PATH"] = f"{bundles}/skillware/skills"
    lines = [IMPORTS, '// @ts-expect-error\nconst wrong: Anthropic.Tool = {"name": "a", "parameters": {}};']
    for number, (vendor, (tools_type, results_type)) in enumerate(TYPES.items()):
        tools = user.swpm("tools", "--for", vendor).json
        by_name = vendor_rules.declarations(vendor, tools)
        assert sum("__" in name for name in by_name) >= (17 if bundles else 1)
        for declaration in by_name.values():
            vendor_rules.check(vendor, declaration)
        calls = [call_for(vendor, name, {})[0] for name in ("acme_echo", "acme__echo")]
        results = answer(user, vendor, calls, status=4).json
        lines += [f"const tools{number}: {tools_type} = {typescript(vendor, tools)};",
                  f"const results{number}: {results_type} = {json.dumps(results)};"]
    modules = npm_modules(*SDKS)
    write_files(user.project, {"shapes.mts": "\n".join(lines)})
    (user.project / "node_modules").symlink_to(modules)
    user.run(shutil.which("node"), modules / "typescript/bin/tsc", "--noEmit", "--strict", "--skipLibCheck",
             "--module", "nodenext", "--target", "es2022", "shapes.mts")
