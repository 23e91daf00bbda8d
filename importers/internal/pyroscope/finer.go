package pyroscope

import (
	"slices"
	"time"
)

// FinerStep returns a round step that cuts the range into ten stretches or more.
func (q Query) FinerStep() string {
	const fewest, shortest = 10, "15s" // agents send no more often
	whole, _, _ := q.resolve(time.Now())
	for _, step := range []string{"1d", "6h", "1h", "30m", "10m", "5m", "1m", "30s"} {
		if length, _ := parseLength(step); fewest*length <= whole.length() {
			return step
		}
	}
	return shortest
}

// The labels that people give to a version and to a process, the best first.
var (
	versionLabels = []string{"version", "service_version", "service.version", "release", "revision", "service_git_ref"}
	processLabels = []string{"pod", "k8s.pod.name", "k8s_pod_name", "instance", "hostname", "host", "host.name", "node"}
)

// FinerLabels returns By with what is most likely wanted next of some labels: the process and the version, or else the first.
func (q Query) FinerLabels(available []string) []string {
	by := slices.Clone(q.By)
	for _, usual := range [][]string{processLabels, versionLabels} {
		at := slices.IndexFunc(usual, func(name string) bool { return slices.Contains(available, name) })
		if at >= 0 && !slices.ContainsFunc(usual, func(name string) bool { return slices.Contains(by, name) }) {
			by = append(by, usual[at])
		}
	}
	if at := slices.IndexFunc(available, func(name string) bool { return !slices.Contains(by, name) }); at >= 0 && len(by) == len(q.By) {
		by = append(by, available[at])
	}
	return by
}
