package main

import (
	"go/parser"
	"go/token"
	"testing"

	"flamebook/testdata/kit"
)

func TestSideEffects(t *testing.T) {
	for statement, want := range map[string]int{
		"if ok {}":                           0,
		"if err := f(); err != nil {}":       0,
		"switch v := x.(type) {}":            0,
		"for i = 0; i < n; i++ {}":           0,
		"if x = f(); ok {}":                  1,
		"if x += 2; ok {}":                   1,
		"if n++; ok {}":                      1,
		"if f(); ok {}":                      1,
		"if c <- 1; ok {}":                   1,
		"switch x = f(); x {}":               1,
		"switch f(); v := x.(type) {}":       1,
		"if f(); ok {} else if n--; ok {}":   2,
		"go func() { if x = f(); ok {} }() ": 1,
	} {
		file, err := parser.ParseFile(token.NewFileSet(), "", "package p; func _() { "+statement+" }", 0)
		kit.Must(t, err)
		kit.Equal(t, statement, len(sideEffects(file)), want)
	}
}
