"""Read a course's YAML files into typed records, or refuse them with file, key and reason."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NoReturn, TypeVar

import msgspec
import yaml

from grader.errors import CourseError
from grader.text import Catalogue, Text, _

Record = TypeVar("Record")


class _UniqueKeyLoader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        # Plain YAML keeps the last of two equal keys, which would change points in silence.
        seen = set()
        for key, _value in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"the key `{key.value}` appears twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def refuse(path: Path, key: str, reason: Text | str) -> NoReturn:
    raise CourseError(_("{file}: at `{key}`: {reason}", file=path, key=key, reason=reason))


def read_document(path: Path, kind: type[Record], catalogue: Catalogue) -> Record:
    def as_text(_kind: type, source: object) -> Text:
        if not isinstance(source, str) or not source.strip():
            raise TypeError("Expected some text")
        return Text(source.strip(), catalogue=catalogue)

    try:
        return msgspec.convert(
            yaml.load(path.read_bytes(), _UniqueKeyLoader), kind, dec_hook=as_text
        )
    except OSError as error:
        message = _("{file} cannot be read: {reason}", file=path, reason=error.strerror)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        message = _("{file}, line {line}: {reason}", file=path, line=line, reason=error.problem)
    except yaml.YAMLError as error:
        message = _("{file} cannot be read: {reason}", file=path, reason=str(error))
    except msgspec.ValidationError as error:
        reason, _separator, key = str(error).partition(" - at ")
        refuse(path, key.strip("`").removeprefix("$.") or "top level", reason)
    raise CourseError(message)
