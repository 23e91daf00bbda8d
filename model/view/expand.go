package view

import (
	"net/url"
	"slices"
	"strings"
)

// QueryPrefix begins a source that is a query to a Pyroscope server. A URL follows.
const QueryPrefix = "pyroscope+"

// IsQuery reports whether a source is such a query, and not a file.
func IsQuery(source string) bool {
	scheme, _, isURL := strings.Cut(source, "://")
	return isURL && strings.HasPrefix(strings.ToLower(scheme), QueryPrefix) && !strings.ContainsAny(scheme, `/\`)
}

// Opening is what a list of paths stands for, once the saved views among them are read.
type Opening struct {
	Paths []string
	// State is that of the last saved view, if HasState.
	State    State
	HasState bool
	// Notes say what could not be kept.
	Notes []string
	// Servers are those that the saved views name. The user must agree before any is asked.
	Servers []string
}

// Expand replaces each saved view among the paths by its sources.
func Expand(paths []string) Opening {
	var o Opening
	for _, path := range paths {
		if !isSaved(path) {
			o.Paths = append(o.Paths, path)
			continue
		}
		saved, notes, err := Load(path)
		o.Notes = append(o.Notes, notes...)
		if err != nil {
			o.Notes = append(o.Notes, err.Error())
			continue
		}
		o.Paths, o.State, o.HasState = append(o.Paths, saved.Sources...), saved.State, true
		for _, source := range saved.Sources {
			if server := serverOf(source); server != "" && !slices.Contains(o.Servers, server) {
				o.Servers = append(o.Servers, server)
			}
		}
	}
	return o
}

// serverOf returns "" for a file, and for a query that will be refused, as one with credentials is.
func serverOf(source string) string {
	if !IsQuery(source) {
		return ""
	}
	base, _, _ := strings.Cut(source[len(QueryPrefix):], "?")
	server, err := url.Parse(strings.TrimRight(base, "/"))
	if err != nil || strings.ContainsAny(base, "@#") {
		return ""
	}
	return server.String()
}
