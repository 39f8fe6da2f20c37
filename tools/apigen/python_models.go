package main

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

const pythonModelsHead = `"""The API's messages. Each has a class, and a TypedDict for writing one as a literal."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, TypedDict

from berth import _model
from berth._model import Field, Model
`

func pythonModels(api surface) string {
	var out strings.Builder
	out.WriteString(pythonModelsHead)
	for _, message := range api.messages {
		fmt.Fprintf(&out, "\n\nclass %s(Model):\n%s", message.Name(), docstring("    ", commentOf(message)))
		var writable strings.Builder
		for _, field := range all(message.Fields()) {
			annotation, reader := pythonReader(api, field)
			if api.options.sensitive(field) {
				reader += ", sensitive=True"
			}
			fmt.Fprintf(&out, "\n    %s: Field[%s] = Field(%s)\n%s", field.Name(), annotation, reader, docstring("    ", commentOf(field)))
			if !api.options.outputOnly(field) {
				fmt.Fprintf(&writable, "    %s: %s\n", field.Name(), pythonInput(field, ""))
			}
		}
		fmt.Fprintf(&out, "\n\nclass %sDict(TypedDict, total=False):\n    \"\"\"What can be set of a %[1]s.\"\"\"\n\n%s", message.Name(), &writable)
	}
	return out.String()
}

// pythonType is that of one value.
func pythonType(field protoreflect.FieldDescriptor) string {
	if message := field.Message(); message != nil {
		return pythonClass(message, "")
	}
	name, known := map[protoreflect.Kind]string{
		protoreflect.StringKind: "str", protoreflect.BoolKind: "bool", protoreflect.Int32Kind: "int", protoreflect.DoubleKind: "float", protoreflect.BytesKind: "bytes",
	}[field.Kind()]
	if !known {
		panic(fmt.Sprintf("%s: teach the Python SDK the type %s", field.FullName(), field.Kind()))
	}
	return name
}

func pythonClass(message protoreflect.MessageDescriptor, module string) string {
	if !isWellKnown(message) {
		return module + string(message.Name())
	}
	name, known := map[protoreflect.Name]string{"Timestamp": "datetime", "Struct": "dict[str, Any]", "Empty": "None"}[message.Name()]
	if !known {
		panic(fmt.Sprintf("teach the Python SDK the type %s", message.FullName()))
	}
	return name
}

// pythonReader returns an attribute's type, and the function of _model that reads it from JSON.
func pythonReader(api surface, field protoreflect.FieldDescriptor) (annotation, reader string) {
	one := pythonType(element(field))
	ours := element(field).Message() != nil && !isWellKnown(element(field).Message())
	switch {
	case field.IsMap() && ours:
		return "Mapping[str, " + one + "]", "_model.mapping(lambda: " + one + ")"
	case field.IsMap() && one == "bytes":
		return "Mapping[str, bytes]", "_model.binaries"
	case field.IsMap() && one == "datetime":
		return "Mapping[str, datetime]", "_model.times"
	case field.IsMap():
		return "dict[str, " + one + "]", "_model.container(dict)"
	case field.IsList() && ours:
		return "Sequence[" + one + "]", "_model.sequence(lambda: " + one + ")"
	case field.IsList():
		return "list[" + one + "]", "_model.container(list)"
	case ours && api.options.present(field):
		return one, "_model.present(lambda: " + one + ")"
	case ours:
		return one + " | None", "_model.message(lambda: " + one + ")"
	case one == "datetime":
		return "datetime | None", "_model.time"
	case field.HasPresence():
		return one + " | None", "_model.scalar(None)"
	}
	return one, "_model.scalar(" + one + "())"
}

// pythonInput is the type of what may be given for a field.
func pythonInput(field protoreflect.FieldDescriptor, module string) string {
	one := pythonType(element(field))
	switch message := element(field).Message(); {
	case message != nil && !isWellKnown(message):
		one = module + one + " | " + module + one + "Dict"
	case one == "dict[str, Any]":
		one = "Mapping[str, Any]"
	}
	switch {
	case field.IsMap():
		return "Mapping[str, " + one + "]"
	case field.IsList() && one == "str":
		return "list[str]" // A str is a Sequence[str] too.
	case field.IsList():
		return "Sequence[" + one + "]"
	}
	return one
}
