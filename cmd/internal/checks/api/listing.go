package main

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// A listing collects the lines of one package.
type listing struct {
	pkg   *types.Package
	lines []string
}

// listPackage returns a sorted line for each exported name, field and method.
func listPackage(pkg *types.Package) []string {
	l := listing{pkg: pkg}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		switch object := object.(type) {
		case *types.Const:
			l.add(name, "const", l.typeText(object.Type()))
		case *types.Var:
			l.add(name, "var", l.typeText(object.Type()))
		case *types.Func:
			l.add(name, l.typeText(object.Type()))
		case *types.TypeName:
			l.addType(name, object.Type())
		}
	}
	slices.Sort(l.lines)
	return l.lines
}

func (l *listing) add(words ...string) {
	l.lines = append(l.lines, fmt.Sprintf("%s: %s", l.pkg.Path(), strings.Join(words, " ")))
}

func (l *listing) addType(name string, t types.Type) {
	receiver := types.Type(types.NewPointer(t))
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		l.add(name, "type struct")
		l.addFields(name, underlying)
	case *types.Interface:
		l.add(name, "type interface")
		receiver = t
	default:
		l.add(name, "type", l.typeText(underlying))
	}
	for method := range types.NewMethodSet(receiver).Methods() {
		if method.Obj().Exported() {
			l.add(name+"."+method.Obj().Name(), l.typeText(method.Type()))
		}
	}
}

// addFields includes the fields that an unexported embedded struct promotes, since they are listed nowhere else.
func (l *listing) addFields(name string, fields *types.Struct) {
	for field := range fields.Fields() {
		if field.Exported() {
			l.add(name+"."+field.Name(), "field", l.typeText(field.Type()))
			continue
		}
		t := field.Type()
		if pointer, ok := t.(*types.Pointer); ok {
			t = pointer.Elem()
		}
		if embedded, ok := t.Underlying().(*types.Struct); ok && field.Embedded() {
			l.addFields(name, embedded)
		}
	}
}

// typeText leaves out the names of a function's parameters, which callers do not depend on.
func (l *listing) typeText(t types.Type) string {
	if signature, ok := t.(*types.Signature); ok {
		t = types.NewSignatureType(nil, nil, nil, unnamed(signature.Params()), unnamed(signature.Results()), signature.Variadic())
	}
	return types.TypeString(t, func(other *types.Package) string {
		if other == l.pkg {
			return ""
		}
		return other.Name()
	})
}

func unnamed(tuple *types.Tuple) *types.Tuple {
	var variables []*types.Var
	for variable := range tuple.Variables() {
		variables = append(variables, types.NewParam(variable.Pos(), variable.Pkg(), "", variable.Type()))
	}
	return types.NewTuple(variables...)
}
