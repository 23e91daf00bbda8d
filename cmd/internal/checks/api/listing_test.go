package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"testing"

	"flamebook/testdata/kit"
)

func TestEveryReachableNameIsALine(t *testing.T) {
	const source = `package p
		const Limit, floor = 3, 1
		var Default *Table
		type Kind uint8
		type Source interface{ Next() bool; reset() }
		type Table struct { Name string; rows int; *counts }
		type counts struct{ Total int }
		func (counts) Sum() int { return 0 }
		func (t *Table) Add(name string, values ...int) (err error) { return nil }
		func (t *Table) grow() {}
		func First[T any](all []T) T { return all[0] }`
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "p.go", source, 0)
	kit.Must(t, err)
	pkg, err := new(types.Config).Check("p", files, []*ast.File{file}, nil)
	kit.Must(t, err)
	kit.Equal(t, "listing", listPackage(pkg), []string{
		"p: Default var *Table",
		"p: First func([]T) T",
		"p: Kind type uint8",
		"p: Limit const untyped int",
		"p: Source type interface",
		"p: Source.Next func() bool",
		"p: Table type struct",
		"p: Table.Add func(string, ...int) error",
		"p: Table.Name field string",
		"p: Table.Sum func() int",
		"p: Table.Total field int",
	})
}
