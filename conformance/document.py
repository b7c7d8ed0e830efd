"""Holds responses to the OpenAPI document that the server itself serves."""

import re

from jsonschema_rs import Draft202012Validator

import spec
from spec.keywords import KEYWORDS

_UNROUTED = {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/ErrorBody"}}}}


class Document:
    def __init__(self, content):
        self.content = content
        # By operationId in snake case, which is how the client spells them.
        self.operations = {
            re.sub("(?=[A-Z])", "_", operation.definition["operationId"]).lower(): operation
            for operation in spec.operations(content)
        }
        # A literal segment wins over a parameter: /records/batch is not /records/{id}.
        self._paths = [
            (re.compile(re.sub(r"\\\{\w+\\\}", "[^/]+", re.escape(path))), content["paths"][path])
            for path in sorted(content["paths"], key=lambda path: path.count("{"))
        ]
        self._validators = {}

    def resolve(self, node):
        return spec.resolve(self.content, node)

    def inputs(self, operation):
        """Return the schemas of an operation's parameters and top-level body fields, by name."""
        found = {p["name"]: p["schema"] for p in map(self.resolve, operation.definition.get("parameters", []))}
        if body := operation.definition.get("requestBody"):
            found |= self._properties(self.resolve(body)["content"]["application/json"]["schema"])
        return found

    def _properties(self, schema):
        schema = self.resolve(schema)
        found = {}
        for part in schema.get("allOf", []):
            found |= self._properties(part)
        return found | schema.get("properties", {})

    def check(self, response):
        """Fail unless the status is listed, and the headers and the body are as described."""
        method, path = response.request.method, response.request.url.raw_path.decode().partition("?")[0]
        what = f"{method} {path} answered {response.status_code}"
        assert response.headers.get("Cache-Control") == "no-store", f"{what} without Cache-Control: no-store"
        assert response.headers.get("X-Content-Type-Options") == "nosniff", f"{what} without nosniff"
        assert "Set-Cookie" not in response.headers, f"{what} with a cookie"

        responses = self._responses(method, path)
        assert str(response.status_code) in responses, f"{what}, which is not listed: {response.text[:500]}"
        described = self.resolve(responses[str(response.status_code)])
        for name, header in described.get("headers", {}).items():
            assert name in response.headers or not self.resolve(header).get("required"), f"{what} without {name}"
        if "content" not in described or method == "HEAD":
            return
        content_type = response.headers.get("Content-Type", "")
        assert content_type.partition(";")[0] in described["content"], f"{what} as {content_type}"
        if content_type.startswith("application/json"):
            assert content_type == "application/json", f"{what} as {content_type}"
            error = next(self._validator(described["content"][content_type]).iter_errors(response.json()), None)
            assert error is None, f"{what}, and {error.instance_path} breaks the document: {error.message[:500]}"

    def _responses(self, method, path):
        matches = [methods for pattern, methods in self._paths if pattern.fullmatch(path)]
        if not matches:
            return {"404": _UNROUTED}
        return matches[0].get(method.lower(), {"responses": {"405": _UNROUTED}})["responses"]

    def _validator(self, media):
        key = repr(media["schema"])
        if key not in self._validators:
            root = media["schema"] | {"components": {"schemas": self.content["components"]["schemas"]}}
            self._validators[key] = Draft202012Validator(root, validate_formats=True, keywords=KEYWORDS)
        return self._validators[key]
