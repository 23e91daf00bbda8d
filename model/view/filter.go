package view

import (
	"regexp"
	"strings"
)

// Filter is one frame filter.
type Filter struct {
	Kind    FilterKind `json:"kind"`
	Pattern string     `json:"pattern"`
}

// FilterKind is what a frame filter does with the frames that match.
type FilterKind string

// The kinds of frame filter. Their values are also their flags.
const (
	ShowStack FilterKind = "show-stack"
	HideStack FilterKind = "hide-stack"
	HideFrame FilterKind = "hide-frame"
	ShowFrom  FilterKind = "show-from"
)

// Title returns the kind as the window words it.
func (k FilterKind) Title() string {
	words := strings.ReplaceAll(string(k), "-", " ")
	if words == "" {
		return ""
	}
	return strings.ToUpper(words[:1]) + words[1:]
}

const pivotKind FilterKind = "pivot"

var (
	filterPrefix = regexp.MustCompile(`(?i)(?:^|\s)(ss|show stack|hs|hide stack|hf|hide frame|sff|show from frame|show from|p|pivot):(?:[^:]|$)`)
	prefixKinds  = map[string]FilterKind{
		"ss": ShowStack, "show stack": ShowStack, "hs": HideStack, "hide stack": HideStack,
		"hf": HideFrame, "hide frame": HideFrame, "sff": ShowFrom, "show from frame": ShowFrom, "show from": ShowFrom,
		"p": pivotKind, "pivot": pivotKind,
	}
)

// BeginsFilter reports whether a text begins with the prefix of a frame filter.
func BeginsFilter(text string) bool {
	match := filterPrefix.FindStringIndex(text)
	return match != nil && match[0] == 0
}

// TypeFilters adds filters typed as in "HF: runtime SS: /^main$/". Text before the first
// prefix shows the stacks that match it.
func (s State) TypeFilters(text string) State {
	for kind := ShowStack; ; {
		match := filterPrefix.FindStringSubmatchIndex(text)
		end := len(text)
		if match != nil {
			end = match[0]
		}
		switch pattern := strings.TrimSpace(text[:end]); {
		case pattern == "":
		case kind == pivotKind:
			s = s.PivotOn(pattern)
		default:
			s = s.AddFilter(Filter{kind, pattern})
		}
		if match == nil {
			return s
		}
		kind, text = prefixKinds[strings.ToLower(text[match[2]:match[3]])], text[match[3]+1:]
	}
}
