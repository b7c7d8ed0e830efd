"""The document's own schema keywords, in the form that jsonschema-rs takes."""

from typing import Any


class _Keyword:
    def __init__(self, parent_schema: dict[str, Any], value: Any, schema_path: list[str | int]) -> None:
        self.value = value


class _MinBytes(_Keyword):
    def validate(self, instance: Any) -> None:
        if isinstance(instance, str) and len(instance.encode()) < self.value:
            raise ValueError(f"must be at least {self.value:,} UTF-8 bytes long")


class _MaxBytes(_Keyword):
    def validate(self, instance: Any) -> None:
        if isinstance(instance, str) and len(instance.encode()) > self.value:
            raise ValueError(f"must be at most {self.value:,} UTF-8 bytes long")


class _UniqueBy(_Keyword):
    def validate(self, instance: Any) -> None:
        if isinstance(instance, list):
            values = (item.get(self.value) for item in instance if isinstance(item, dict))
            keys = [value for value in values if isinstance(value, str)]
            if len(set(keys)) < len(keys):
                raise ValueError(f"must not hold the same {self.value} twice")


KEYWORDS: dict[str, Any] = {"x-min-bytes": _MinBytes, "x-max-bytes": _MaxBytes, "x-unique-by": _UniqueBy}
