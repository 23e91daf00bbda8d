package main

import (
	"os"
	"strconv"
	"strings"

	"flamebook/importers"
)

// symbolPaths is a flag that adds a place to look for symbols each time it is given.
type symbolPaths struct{ options *importers.Options }

func (s symbolPaths) String() string { return strings.Join(s.options.Symbols(), ",") }
func (s symbolPaths) Type() string   { return "PATH" }

func (s symbolPaths) Set(path string) error {
	*s.options = s.options.WithSymbols(path)
	_, err := os.Stat(path)
	return err
}

// inlining is a switch that differs from both its values while it is not given.
type inlining struct{ value *importers.Inlining }

func (i inlining) String() string   { return strconv.FormatBool(*i.value == importers.InlineAlways) }
func (i inlining) Type() string     { return "bool" }
func (i inlining) IsBoolFlag() bool { return true }

func (i inlining) Set(text string) error {
	on, err := strconv.ParseBool(text)
	*i.value = importers.InlineNever
	if on {
		*i.value = importers.InlineAlways
	}
	return err
}
