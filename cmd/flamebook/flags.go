package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"flamebook/model"
	"flamebook/model/export"
)

// oneOf is a flag that takes one of some words.
type oneOf[T ~string] struct {
	value *T
	words []string
}

func addOneOf[T ~string](cmd *cobra.Command, value *T, name, help string, words ...string) {
	cmd.Flags().Var(oneOf[T]{value, words}, name, help+": "+strings.Join(words, ", "))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

func (o oneOf[T]) String() string { return string(*o.value) }
func (o oneOf[T]) Type() string   { return "WORD" }

func (o oneOf[T]) Set(word string) error {
	if !slices.Contains(o.words, word) {
		return fmt.Errorf("it must be one of %s", strings.Join(o.words, ", "))
	}
	*o.value = T(word)
	return nil
}

// quantity is a flag that takes a positive number with a suffix, such as 4GiB or 200k.
type quantity struct {
	value *int64
	unit  string
}

func (q quantity) String() string { return model.Whole(*q.value).Human(q.unit) }
func (q quantity) Type() string   { return "N" }

func (q quantity) Set(text string) error {
	const largest = 1 << 50 // limits get multiplied
	amount, err := model.ParseQuantity(text, q.unit)
	whole, _ := amount.Int()
	if err == nil && whole < 1 {
		return fmt.Errorf("%s is less than 1", text)
	}
	*q.value = min(whole, largest)
	return err
}

// report is the flags of a command that writes rows.
type report struct {
	style export.Style
	most  uint
}

func (r *report) addStyle(cmd *cobra.Command, more ...string) {
	r.style = export.Table
	addOneOf(cmd, &r.style, "format", "how to write the result", append([]string{string(export.Table), string(export.CSV), string(export.JSON)}, more...)...)
}

func (r *report) addMost(cmd *cobra.Command, what string, inTable uint) {
	cmd.Flags().UintVarP(&r.most, "rows", "n", inTable, "write at most `N` "+what+"; 0 is all, which CSV and JSON default to")
}

func (r *report) rows(cmd *cobra.Command) int {
	switch {
	case r.style == export.Table, cmd.Flags().Changed("rows"):
		return int(r.most)
	case r.style == export.Markdown:
		return export.MarkdownRows
	}
	return 0
}
