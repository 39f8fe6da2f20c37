package main

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

const pythonCallsHead = `"""One method for each call of the API."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Mapping
from datetime import datetime
from typing import Any

from berth import models
from berth._call import Call, given

from .transport import AsyncTransport


class AsyncAPI:
    """Every call, with the fields of its request as arguments.

    A project or environment in a route defaults to the client's.
    """

    def __init__(self, transport: AsyncTransport) -> None:
        self._transport = transport
`

func pythonCalls(api surface) string {
	var out strings.Builder
	out.WriteString(pythonCallsHead)
	for _, c := range api.calls {
		answer := pythonClass(c.Output(), "models.")
		define, returns, body := "async def", answer, answer+"(await self._transport.send(call))"
		switch {
		case c.IsStreamingServer():
			define, returns, body = "def", "AsyncGenerator["+answer+", None]", "self._transport.stream(call, "+answer+")"
		case c.items != nil:
			item := pythonClass(c.items.Message(), "models.")
			define, returns, body = "def", "AsyncGenerator["+item+", None]", fmt.Sprintf("self._transport.pages(call, %q, %s)", c.items.Name(), item)
		}
		if body = "return " + body; answer == "None" {
			body = "await self._transport.send(call)"
		}
		parameters, help := pythonParameters(api, c)
		fmt.Fprintf(&out, "\n    %s %s(%s) -> %s:\n%s        call = Call(%s)\n        %s\n",
			define, snakeCase(c.Name()), parameters, returns, docstring("        ", commentOf(c)+help), pythonCall(c), body)
	}
	return out.String()
}

// pythonParameters gives a position only to what a route or a body needs, so that a new field breaks no caller.
func pythonParameters(api surface, c call) (parameters, help string) {
	positional, named := []string{"self"}, []string(nil)
	for _, field := range all(c.Input().Fields()) {
		parameter := fmt.Sprintf("%s: %s", field.Name(), pythonInput(field, "models."))
		switch {
		case field.Name() == "page_token":
			continue
		case api.needs(c, field):
			positional = append(positional, parameter)
		case field == c.body:
			positional = append(positional, parameter+" | None = None")
		default:
			named = append(named, parameter+" | None = None")
		}
		if comment := commentOf(field); comment != "" {
			help += fmt.Sprintf("\n        :param %s: %s", field.Name(), comment)
		}
	}
	if named != nil {
		named = slices.Insert(named, 0, "*")
	}
	if help != "" {
		help = "\n" + help + "\n        "
	}
	return strings.Join(slices.Concat(positional, named), ", "), help
}

func pythonCall(c call) string {
	dict := func(fields []protoreflect.FieldDescriptor) string {
		var entries []string
		for _, field := range fields {
			if field.Name() != "page_token" {
				entries = append(entries, fmt.Sprintf("%q: %[1]s", field.Name()))
			}
		}
		return "{" + strings.Join(entries, ", ") + "}"
	}
	arguments := fmt.Sprintf("%q, %q, %s, %s", c.verb, c.path, dict(c.inPath), dict(c.inQuery))
	switch {
	case c.body != nil:
		return fmt.Sprintf("%s, %s or {}", arguments, c.body.Name())
	case c.verb == "POST":
		return arguments + ", given(" + dict(c.inBody) + ")"
	}
	return arguments
}
