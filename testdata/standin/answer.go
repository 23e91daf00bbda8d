package standin

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/pprof/profile"
)

func (s *Server) answer(call Call) ([]byte, error) {
	if call.Method == "Push" {
		return []byte("{}"), s.push(call.Series)
	}
	start, end := time.UnixMilli(call.Start), time.UnixMilli(call.End)
	if oldest := time.Now().Add(-s.Lookback).Truncate(time.Millisecond); s.Lookback > 0 && start.Before(oldest) {
		start = oldest
	}
	switch {
	case call.Start == 0 || call.End == 0:
		return nil, errors.New("missing time range in the query")
	case call.Start > call.End:
		return nil, errors.New("start must be before end")
	case end.Sub(start) > s.LongestRange:
		return nil, fmt.Errorf("the query time range exceeds the limit (max_query_length, actual: %v, limit: %v)", end.Sub(start), s.LongestRange)
	}
	step := time.Duration(call.Step * float64(time.Second)).Truncate(time.Millisecond)
	found, err := s.find(call, start.Add(-step), end)
	if end.Before(start) {
		found = nil
	}
	switch {
	case err != nil:
		return nil, err
	case call.Method == "LabelNames":
		return labelNames(call, found)
	case call.Method == "Series":
		return labelSets(call, found)
	case call.Method == "SelectSeries" && step > 0:
		return timeSeries(call, found, start.UnixMilli(), step.Milliseconds())
	case call.Method == "SelectMergeProfile":
		return s.merge(slices.DeleteFunc(found, func(p stored) bool { return p.labels[StrippedLabel] == "true" }), end)
	}
	return nil, errors.New("the stand-in does not take this call")
}

// find includes both ends, and compares nanoseconds.
func (s *Server) find(call Call, start, end time.Time) (found []stored, err error) {
	selectors := call.Matchers
	if strings.HasPrefix(call.Method, "Select") {
		selectors = []string{call.LabelSelector, fmt.Sprintf("{%s=%q}", typeLabel, call.ProfileTypeID)}
	}
	var tests []func(Labels) bool
	for _, selector := range selectors {
		more, err := parseSelector(selector)
		if err != nil {
			return nil, err
		}
		tests = append(tests, more...)
	}
	s.mutex.Lock()
	all := s.profiles
	s.mutex.Unlock()
	for _, p := range all {
		if !p.at.Before(start) && !p.at.After(end) && !slices.ContainsFunc(tests, func(passes func(Labels) bool) bool { return !passes(p.labels) }) {
			found = append(found, p)
		}
	}
	return found, nil
}

const quoted = `"(?:[^"\\]|\\.)*"`

var matcher = regexp.MustCompile(`^\s*([a-zA-Z_]\w*|` + quoted + `)\s*(=~|!~|!=|=)\s*(` + quoted + `)\s*(?:,|$)`)

func parseSelector(selector string) (tests []func(Labels) bool, err error) {
	malformed := fmt.Errorf("parsing label selector %q: parse error", selector)
	if !strings.HasPrefix(selector, "{") || !strings.HasSuffix(selector, "}") {
		return nil, malformed
	}
	for rest := selector[1 : len(selector)-1]; rest != ""; {
		match := matcher.FindStringSubmatch(rest)
		if match == nil {
			return nil, malformed
		}
		name, operator := strings.Trim(match[1], `"`), match[2]
		value, err := strconv.Unquote(match[3])
		if err != nil {
			return nil, malformed
		}
		matches := func(text string) bool { return text == value }
		if strings.HasSuffix(operator, "~") {
			pattern, err := regexp.Compile("^(?:" + value + ")$")
			if err != nil {
				return nil, malformed
			}
			matches = pattern.MatchString
		}
		tests, rest = append(tests, func(l Labels) bool { return matches(l[name]) != (operator[0] == '!') }), rest[len(match[0]):]
	}
	return tests, nil
}

func labelNames(call Call, found []stored) ([]byte, error) {
	names, withDots := map[string]bool{}, strings.Contains(call.Header.Get("Accept"), "allow-utf8-labelnames=true")
	for _, p := range found {
		for name := range p.labels {
			if withDots || !strings.Contains(name, ".") {
				names[name] = true
			}
		}
	}
	return json.Marshal(struct {
		Names []string `json:"names,omitempty"`
	}{slices.Sorted(maps.Keys(names))})
}

type pair struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type point struct {
	Value       float64      `json:"value,omitempty"`
	Timestamp   int64        `json:"timestamp,string"`
	Annotations []annotation `json:"annotations,omitempty"`
}

type annotation struct {
	Key string `json:"key"`
}

// AnnotationLabel gives the points of the profiles that have it an annotation with its value.
const AnnotationLabel = "__annotation__"

// StrippedLabel is "true" of a profile that keeps its total and loses its stacks, as on a server that samples.
const StrippedLabel = "__sampled__"

type series struct {
	Labels []pair  `json:"labels,omitempty"`
	Points []point `json:"points,omitempty"`

	profiles []stored
	total    int64
}

func groupBy(names []string, found []stored) (all []*series) {
	byKey, names := map[string]*series{}, slices.Sorted(slices.Values(names))
	for _, p := range found {
		var labels []pair
		var key strings.Builder
		for _, name := range names {
			if value := p.labels[name]; value != "" {
				labels = append(labels, pair{name, value})
				key.WriteString(name + "\x00" + value + "\x00")
			}
		}
		group := byKey[key.String()]
		if group == nil {
			group = &series{Labels: labels}
			byKey[key.String()], all = group, append(all, group)
		}
		group.profiles, group.total = append(group.profiles, p), group.total+p.total
	}
	return all
}

func labelSets(call Call, found []stored) ([]byte, error) {
	return json.Marshal(struct {
		Sets []*series `json:"labelsSet,omitempty"`
	}{groupBy(call.LabelNames, found)})
}

// timeSeries has a point at the start and at each step after it, for the profiles since the step before. It cuts their times to milliseconds.
func timeSeries(call Call, found []stored, start, step int64) ([]byte, error) {
	slices.SortStableFunc(found, func(a, b stored) int { return a.at.Compare(b.at) })
	all := groupBy(call.GroupBy, found)
	for _, s := range all {
		for _, p := range s.profiles {
			at := start + max(0, p.at.UnixMilli()-start+step-1)/step*step
			if at > call.End {
				continue
			}
			if len(s.Points) == 0 || s.Points[len(s.Points)-1].Timestamp != at {
				s.Points = append(s.Points, point{Timestamp: at})
			}
			last := &s.Points[len(s.Points)-1]
			last.Value += float64(p.total)
			if key := p.labels[AnnotationLabel]; key != "" {
				last.Annotations = append(last.Annotations, annotation{key})
			}
		}
	}
	all = slices.DeleteFunc(all, func(s *series) bool { return len(s.Points) == 0 })
	slices.SortStableFunc(all, func(a, b *series) int { return cmp.Compare(b.total, a.total) })
	if call.Limit > 0 {
		all = all[:min(call.Limit, len(all))]
	}
	return json.Marshal(struct {
		Series []*series `json:"series,omitempty"`
	}{all})
}

// merge is always the sum, and no bytes at all if nothing matches. Its time is the end, and its period a guess.
func (s *Server) merge(found []stored, end time.Time) ([]byte, error) {
	if len(found) == 0 {
		return nil, nil
	}
	all := make([]*profile.Profile, len(found))
	for i, p := range found {
		all[i] = p.stacks()
	}
	sum, err := profile.Merge(all)
	if err != nil {
		return nil, err
	}
	if s.MostNodes > 0 && len(sum.Sample) > s.MostNodes {
		function := &profile.Function{ID: uint64(len(sum.Function) + 1), Name: "other"}
		location := &profile.Location{ID: uint64(len(sum.Location) + 1), Line: []profile.Line{{Function: function}}}
		sum.Function, sum.Location = append(sum.Function, function), append(sum.Location, location)
		for _, sample := range sum.Sample[s.MostNodes:] {
			sample.Location = []*profile.Location{location}
		}
	}
	sum.TimeNanos, sum.Period = end.UnixNano(), cmp.Or(map[string]int64{"process_cpu": 1e9, "memory": 512 << 10}[found[0].labels["__name__"]], 1)
	var reply bytes.Buffer
	err = sum.WriteUncompressed(&reply)
	return reply.Bytes(), err
}
