package pyroscope

import (
	"slices"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/lazy"
)

// The labels that Pyroscope gives every series.
const (
	serviceLabel = "service_name"
	typeLabel    = "__profile_type__"
)

// withStacks leaves out the profiles of which a server that samples has kept only the totals. They are in its series, and in no merge.
const withStacks = `__sampled__!="true"`

type label struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type labels []label

func (all labels) get(name string) string {
	for _, l := range all {
		if l.Name == name {
			return l.Value
		}
	}
	return ""
}

// matchers picks the series with just these values for some names. An empty value matches a series without the label.
func (all labels) matchers(names []string) string {
	matchers := make([]string, len(names))
	for i, name := range names {
		matchers[i] = equals(name, all.get(name))
	}
	return strings.Join(matchers, ",")
}

var plainName = lazy.Regexp(`^[a-zA-Z_]\w*$`)

func equals(name, value string) string {
	if !plainName().MatchString(name) {
		name = strconv.Quote(name) // as in "k8s.pod.name"
	}
	return name + "=" + strconv.Quote(value)
}

// joinMatchers takes lists with or without their braces, and returns one without.
func joinMatchers(lists ...string) string {
	var bare []string
	for _, list := range lists {
		list = strings.TrimSpace(list)
		if strings.HasPrefix(list, "{") && strings.HasSuffix(list, "}") {
			list = list[1 : len(list)-1]
		}
		bare = append(bare, strings.Trim(list, ", "))
	}
	return strings.Join(slices.DeleteFunc(bare, func(list string) bool { return list == "" }), ",")
}

// matchers picks all that a query is about, but for its type.
func (q Query) matchers() string {
	if q.Service == "" {
		return joinMatchers(q.Selector)
	}
	return joinMatchers(equals(serviceLabel, q.Service), q.Selector)
}

func selector(lists ...string) string { return "{" + joinMatchers(lists...) + "}" }

// names lists those that have a value, in order.
func (all labels) names() (names []string) {
	for _, l := range all {
		if l.Value != "" {
			names = append(names, l.Name)
		}
	}
	slices.Sort(names)
	return names
}
