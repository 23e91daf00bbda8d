package pyroscope

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"flamebook/testdata/kit"
	"flamebook/testdata/standin"
)

func TestAQueryIsReadAsItIsWritten(t *testing.T) {
	q, err := Parse(`pyroscope+https://host/a/?service=shop&type=cpu&from=2026-03-02T10:00:00+01:00&until=now-1d12h&by=pod,+x&by=pod&step=10m&selector={a=~"b+"}&selector=c="d%26"`)
	kit.Must(t, err)
	kit.Equal(t, "query", q, Query{
		Server: "https://host/a", Service: "shop", Types: []string{"cpu"}, From: "2026-03-02T10:00:00+01:00", Until: "now-1d12h",
		By: []string{"pod", "+x"}, Step: "10m", Selector: `a=~"b+",c="d&"`,
	})
	whole, step, err := q.resolve(time.Date(2026, 3, 4, 0, 0, 0, 5e8, time.UTC))
	kit.Must(t, err)
	kit.Equal(t, "range", fmt.Sprint(timeText(whole.from), " ", timeText(whole.until), " ", step), "2026-03-02T09:00:00Z 2026-03-02T12:00:00Z 600000")

	kit.Check(t, func(t *rapid.T) {
		q := Query{Server: "http://host", Service: rapid.String().Draw(t, "service"), Selector: equals("k8s.pod", rapid.String().Draw(t, "value")), Limit: 3}
		again, err := Parse(q.String())
		kit.Must(t, err)
		kit.Equal(t, "query", again, q)
	})
}

func TestWhatIsWrongWithAQueryIsNamed(t *testing.T) {
	server := fleet(t, 3)
	for _, name := range []string{"mutex", "block"} {
		server.Add(name, standin.Labels{"service_name": "shop"}, standin.Profile("delay:nanoseconds", time.Now().Add(-time.Minute), map[string]int64{"wait": 5}))
	}
	for parameters, reason := range map[string]string{
		"service=shpo": `no service "shpo" in that range; there are shop`, "type=heap": "there are cpu, block:delay, mutex:delay",
		"type=delay": "any of block:delay, mutex:delay", "by=host": `no label "host"; there are pod, service_name`,
		`selector=pod="x"`: "matches the selector", "selector=pod=x": "400 Bad Request: parsing label selector",
		"from=now-3h&until=now-2h": "no profile in that range", "from=now-9d&until=now-8d": "looks back only 7 days",
		"from=now": "before until", "from=yesterday": "from must be a time", "from=now-999d": "longer than 400 days",
		"step=10": "have a unit", "step=-1m": "at least a second", "limit=0": "limit must be", "cumulative=maybe": "true or false",
		"from=now-1h&from=now-2h": "from twice", "service=100%": "stray %", "group=pod": "unknown parameter",
	} {
		q, err := Parse(server.Path(parameters))
		if err == nil {
			_, err = Survey(t.Context(), q, hurried())
		}
		if !strings.Contains(fmt.Sprint(err), reason) {
			t.Errorf("%s: wanted %q, got %v", parameters, reason, err)
		}
	}
	_, err := Services(t.Context(), Query{Server: strings.TrimSuffix(server.URL, standin.Prefix)}, hurried())
	kit.Equal(t, "without the prefix", strings.Contains(fmt.Sprint(err), "path prefix"), true)
}
