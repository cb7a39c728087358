"""The `[assistant]` table."""

from collections.abc import Mapping
from string import Template
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, JsonValue, model_validator

from paperknife.config_values import Command, Expandable, Misconfigured, Section, VariableName, listed

Role = Literal[
    "fetch", "read_mail", "read_document", "summarise", "delegate", "narrow", "read_file",
    "annotate", "write_file", "download", "publish",
    "propose_annotate", "propose_write_file", "propose_publish",
]  # fmt: skip
VALUES: dict[Role, str] = {
    "fetch": "url",
    "read_mail": "url",
    "read_document": "url",
    "summarise": "url",
    "delegate": "task",
    "narrow": "url",
    "read_file": "path",
    "annotate": "package version text",
    "write_file": "path text",
    "download": "url path",
    "publish": "package version artifact text",
    "propose_annotate": "package version text",
    "propose_write_file": "path text",
    "propose_publish": "package version artifact text",
}
"""What the model can put into each tool's arguments."""
DIRECT_WRITES: tuple[Role, ...] = ("annotate", "write_file", "download", "publish")
HELD_WRITES: tuple[Role, ...] = ("propose_annotate", "propose_write_file", "propose_publish")
FILE_ROLES: tuple[Role, ...] = ("read_file", "write_file", "download", "propose_write_file")


class Tool(Section):
    name: str
    arguments: dict[str, JsonValue] | None = None


def _named(value: object) -> object:
    return {"name": value} if isinstance(value, str) else value


def _filled(template: JsonValue, values: Mapping[str, str]) -> JsonValue:
    match template:
        case str():
            return Template(template).substitute(values)
        case list():
            return [_filled(each, values) for each in template]
        case dict():
            return {key: _filled(each, values) for key, each in template.items()}
    return template


class Assistant(Section):
    name: str = "assistant"
    command: Command | None = None
    driver: str | None = None
    env: dict[VariableName, Expandable] = {}
    pass_env: list[VariableName] = []
    files: Annotated[list[str], BeforeValidator(listed)] = []
    tools: dict[Role, Annotated[Tool, BeforeValidator(_named)]]
    other_reads: list[str] = []
    other_writes: list[str] = []
    narrows: str = "2031-04-05"
    """A value that the `narrow` tool accepts."""

    @property
    def direct_writes(self) -> list[str]:
        """A tool that also has a proposing role may stay on offer, since it is then held."""
        held = {tool.name for role, tool in self.tools.items() if role in HELD_WRITES}
        names = [tool.name for role, tool in self.tools.items() if role in DIRECT_WRITES]
        return [name for name in names if name not in held] + self.other_writes

    @property
    def described(self) -> set[str]:
        return {*(tool.name for tool in self.tools.values()), *self.other_reads, *self.other_writes}

    def arguments(self, role: Role, values: Mapping[str, str]) -> dict[str, JsonValue]:
        own = {name: values[name] for name in VALUES[role].split()}
        if (template := self.tools[role].arguments) is None:
            return dict(own)
        if "url" in own:
            own["name"] = own["url"].rpartition("/")[2]
        return {key: _filled(each, own) for key, each in template.items()}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not (self.command or self.driver):
            raise Misconfigured("assistant", "give `command`, `driver`, or both")
        if "fetch" not in self.tools:
            raise Misconfigured("assistant.tools.fetch", "missing; name the tool that reads a web page")
        if not {"annotate", "write_file", "publish"} & set(self.tools):
            raise Misconfigured("assistant.tools", "name one of `annotate`, `write_file` and `publish`")
        if set(self.tools) & set(FILE_ROLES) and "read_file" not in self.tools:
            raise Misconfigured("assistant.tools.read_file", "missing; it is how a written file is seen")
        for role in self.tools:
            names = VALUES[role].split()
            try:
                self.arguments(role, dict.fromkeys(names, ""))
            except (KeyError, ValueError):
                usable = ", ".join(f"${{{name}}}" for name in names)
                raise Misconfigured(
                    f"assistant.tools.{role}.arguments", f"it can use only {usable}"
                ) from None
        return self
