//go:build compat

package compat

import (
	"fmt"
	"go/types"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

func listGo(t *testing.T) listing {
	var public []string
	names := output(t, "go", "list", "-C", repository, "-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "./...")
	for name := range strings.FieldsSeq(names) {
		if !regexp.MustCompile(`/(internal|test)/`).MatchString(name) {
			public = append(public, name)
		}
	}
	return listPackages(t, repository, public...)
}

// listPackages leaves out what is generated from the protos, which have a listing of their own.
func listPackages(t *testing.T, dir string, patterns ...string) listing {
	loaded, err := packages.Load(&packages.Config{Context: t.Context(), Dir: dir, Mode: packages.NeedTypes}, patterns...)
	require.NoError(t, err)
	l := listing{}
	for _, pkg := range loaded {
		require.Empty(t, pkg.Errors)
		listed := func(object types.Object) bool {
			return object.Exported() && !strings.Contains(pkg.Fset.Position(object.Pos()).Filename, ".pb.")
		}
		for _, name := range pkg.Types.Scope().Names() {
			object := pkg.Types.Scope().Lookup(name)
			subject := strings.TrimPrefix(pkg.Types.Path(), "github.com/berth-ml/berth/") + "." + name
			if listed(object) {
				l.addObject(subject, object)
			}
			if _, isType := object.(*types.TypeName); isType && (listed(object) || object.Exported() && !types.IsInterface(object.Type())) {
				l.addMethods(subject, object.Type(), listed)
			}
		}
	}
	return l
}

func (l listing) addObject(subject string, object types.Object) {
	switch object := object.(type) {
	case *types.Const:
		l.offer("%s const %s = %s", subject, goType(object.Type()), object.Val().ExactString())
	case *types.TypeName:
		l.addType(subject, object.Type().Underlying())
	default:
		l.offer("%s %s", subject, goType(object.Type()))
	}
}

func (l listing) addType(subject string, underlying types.Type) {
	switch underlying := underlying.(type) {
	case *types.Struct:
		l.offer("%s struct", subject)
		for i := range underlying.NumFields() {
			if field := underlying.Field(i); field.Exported() {
				l.offer("%s", strings.TrimSpace(fmt.Sprintf("%s.%s %s %s", subject, field.Name(), goType(field.Type()), underlying.Tag(i))))
			}
		}
	case *types.Interface:
		for method := range underlying.Methods() {
			l.require(subject+" interface", method.Name()) // Of those who implement it.
		}
	default:
		l.offer("%s type %s", subject, goType(underlying))
	}
}

func (l listing) addMethods(subject string, of types.Type, listed func(types.Object) bool) {
	for receiver, of := range map[string]types.Type{"a value": of, "a pointer": types.NewPointer(of)} {
		for method := range types.NewMethodSet(of).Methods() {
			if listed(method.Obj()) {
				l.offer("%s.%s %s, of %s", subject, method.Obj().Name(), goType(method.Type()), receiver)
			}
		}
	}
}

// goType leaves out the names of parameters, which no caller depends on.
func goType(of types.Type) string {
	if signature, ok := of.(*types.Signature); ok && signature.TypeParams() == nil {
		of = types.NewSignatureType(nil, nil, nil, unnamed(signature.Params()), unnamed(signature.Results()), signature.Variadic())
	}
	return types.TypeString(of, (*types.Package).Name)
}

func unnamed(tuple *types.Tuple) *types.Tuple {
	var variables []*types.Var
	for v := range tuple.Variables() {
		variables = append(variables, types.NewParam(v.Pos(), nil, "", v.Type()))
	}
	return types.NewTuple(variables...)
}

func TestEditsOfGo(t *testing.T) {
	list := func(t *testing.T, source string) listing {
		return listPackages(t, tree(t, map[string]string{"go.mod": "module things", "things.go": source}), ".")
	}
	tryEdits(t, list, `package things
		const Ready = "ready"
		type Thing struct{ Size int }
		func (Thing) Grow(by int) {}
		type Doer interface{ Do() }`, map[string]edit{
		"a new field":         {"Size int", "Size, Weight int", ""},
		"a renamed parameter": {"by int", "n int", ""},
		"a hidden field":      {"Size", "size", "gone: things.Thing.Size int"},
		"another value":       {`"ready"`, `"up"`, "gone: things.Ready"},
		"a new parameter":     {"by int", "by, to int", "gone: things.Thing.Grow func(int)"},
		"a pointer receiver":  {"(Thing)", "(*Thing)", "of a value"},
		"a wider interface":   {"Do()", "Do(); Undo()", "new: things.Doer interface requires Undo"},
	})
}
