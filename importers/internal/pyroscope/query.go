// Package pyroscope asks a Grafana Pyroscope server for profiles, one for each row.
//
// No method of the server returns several profiles. So [Survey] first asks for totals over time,
// which tell what rows there are, and [Plan.Fetch] then asks for each row's merge.
package pyroscope

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/fetch"
	"flamebook/model/view"
)

// A Query is a PATH that names a Pyroscope server, taken apart. It never holds credentials.
type Query struct {
	// Server is an http or https URL, with any path prefix.
	Server, Service string
	// Types are profile types, each by its id, its sample type or its name. None means cpu.
	Types []string
	// From and Until are RFC 3339, or relative as now-1h is. They default to that, and to now.
	From, Until string
	// By has the labels whose values tell rows apart, and Step the length of each row's stretch of time.
	By   []string
	Step string
	// Selector has further matchers in Prometheus's syntax.
	Selector string
	// Limit, unless 0, keeps the largest values of By, as far as so many rows allow.
	Limit int
	// Cumulative is "true" or "false" to say whether allocations and waits count from the program's start.
	Cumulative string
}

var parameters = []string{"service", "type", "from", "until", "by", "step", "selector", "limit", "cumulative"}

var errCredentials = errors.New("credentials do not belong in it; set PROFILECLI_URL, with PROFILECLI_TOKEN or with PROFILECLI_USERNAME and PROFILECLI_PASSWORD")

// Parse reads a PATH. Its errors quote nothing that might be a credential.
func Parse(path string) (Query, error) {
	if !view.IsQuery(path) {
		return Query{}, errors.New("it does not begin with " + view.QueryPrefix)
	}
	server, rest, _ := strings.Cut(path[len(view.QueryPrefix):], "?")
	values := map[string][]string{}
	for pair := range strings.SplitSeq(rest, "&") {
		// A plus stays what it is, for a time's zone and for a regular expression.
		name, text, _ := strings.Cut(pair, "=")
		value, err := url.PathUnescape(text)
		switch {
		case pair == "":
		case !slices.Contains(parameters, name):
			return Query{}, errors.New("it has an unknown parameter; there are " + strings.Join(parameters, ", "))
		case err != nil:
			return Query{}, fmt.Errorf("%s has a stray %%; write that as %%25", name)
		default:
			values[name] = append(values[name], value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if len(values[name]) > 1 && name != "type" && name != "by" && name != "selector" {
			return Query{}, fmt.Errorf("it has %s twice", name)
		}
	}
	one := func(name string) string { return strings.Join(values[name], ",") }
	q := Query{
		Server: strings.TrimRight(server, "/"), Service: one("service"), Types: list(one("type")), From: one("from"), Until: one("until"),
		By: list(one("by")), Step: one("step"), Selector: joinMatchers(values["selector"]...), Cumulative: one("cumulative"),
	}
	if text := one("limit"); text != "" {
		q.Limit, _ = strconv.Atoi(text) // 0 is refused too
		if q.Limit < 1 {
			return Query{}, errors.New("limit must be a whole number above 0")
		}
	}
	return q, q.check()
}

func list(text string) (words []string) {
	for word := range strings.SplitSeq(text, ",") {
		word = strings.TrimSpace(word)
		if word != "" && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

func (q Query) check() error {
	if _, err := q.address(); err != nil {
		return err
	}
	if !slices.Contains([]string{"", "true", "false"}, q.Cumulative) {
		return errors.New("cumulative must be true or false")
	}
	return nil
}

func (q Query) address() (fetch.Address, error) {
	if strings.ContainsAny(q.Server, "@?#") {
		return fetch.Address{}, errCredentials
	}
	return fetch.Parse(q.Server)
}

var escaper = strings.NewReplacer("%", "%25", "&", "%26", "#", "%23", " ", "%20", "\n", "%0A")

// String returns the PATH, with no more escaped than has to be.
func (q Query) String() string {
	var limit string
	if q.Limit > 0 {
		limit = strconv.Itoa(q.Limit)
	}
	var pairs []string
	for i, value := range []string{q.Service, strings.Join(q.Types, ","), q.From, q.Until, strings.Join(q.By, ","), q.Step, q.Selector, limit, q.Cumulative} {
		if value != "" {
			pairs = append(pairs, parameters[i]+"="+escaper.Replace(value))
		}
	}
	return strings.TrimSuffix(view.QueryPrefix+q.Server+"?"+strings.Join(pairs, "&"), "?")
}

// Title names the query in a few words, without its range.
func (q Query) Title() string {
	name := q.Service
	if name == "" {
		address, _ := q.address() // a query that was not checked has no host to show
		name = address.Host()
	}
	return strings.TrimSpace(name + " " + strings.ReplaceAll(joinMatchers(q.Selector), `"`, ""))
}
