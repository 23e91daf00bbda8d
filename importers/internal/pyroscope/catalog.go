package pyroscope

import (
	"context"
	"maps"
	"slices"
	"strings"

	"flamebook/model"
)

// A Service is one that has profiles, with the types of those.
type Service struct {
	Name string
	// Types are each the shortest that names one type for Query.Types, the usual one first.
	Types []string
}

// Services lists those that have profiles in a query's range and match its selector.
func Services(ctx context.Context, q Query, options Options) (services []Service, err error) {
	c, whole, _, err := begin(q, options)
	if err != nil {
		return nil, err
	}
	types, err := c.types(ctx, joinMatchers(q.Selector), whole)
	for _, name := range slices.SortedFunc(maps.Keys(types), model.CompareNatural) {
		services = append(services, Service{name, shortNames(types[name])})
	}
	return services, err
}

// Labels lists those that can tell a query's rows apart.
func Labels(ctx context.Context, q Query, options Options) ([]string, error) {
	c, whole, _, err := begin(q, options)
	if err != nil {
		return nil, err
	}
	names, err := c.labelNames(ctx, q.matchers(), whole)
	return publicNames(names, q), err
}

func publicNames(names []string, q Query) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return strings.HasPrefix(name, "__") || name == serviceLabel && q.Service != ""
	})
}

func begin(q Query, options Options) (c *client, whole span, step int64, err error) {
	whole, step, err = q.resolve(options.Now)
	if err == nil {
		err = q.check()
	}
	if err == nil {
		c, err = newClient(q, options)
	}
	return c, whole, step, err
}

func matcherList(matchers string) []string {
	if matchers == "" {
		return nil
	}
	return []string{selector(matchers)}
}

// types returns each service's. Without matchers, the server answers from its index alone.
func (c *client) types(ctx context.Context, matchers string, whole span) (map[string][]profileType, error) {
	type reply struct{ LabelsSet []struct{ Labels labels } }
	types := map[string][]profileType{}
	err := c.inParts(whole, firstPart, func(part span) error {
		found, err := callJSON[reply](ctx, c, "Series", request{
			Start: part.from, End: part.until, Matchers: matcherList(matchers), LabelNames: []string{serviceLabel, typeLabel},
		})
		for _, set := range found.LabelsSet {
			service := set.Labels.get(serviceLabel)
			if t, isType := parseType(set.Labels.get(typeLabel)); isType && !slices.Contains(types[service], t) {
				types[service] = append(types[service], t)
			}
		}
		return err
	})
	return types, err
}

func (c *client) labelNames(ctx context.Context, matchers string, whole span) (names []string, err error) {
	type reply struct{ Names []string }
	err = c.inParts(whole, firstPart, func(part span) error {
		found, err := callJSON[reply](ctx, c, "LabelNames", request{Start: part.from, End: part.until, Matchers: matcherList(matchers)})
		names = append(names, found.Names...)
		return err
	})
	slices.Sort(names)
	return slices.Compact(names), err
}
