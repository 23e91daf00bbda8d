package processes

import (
	"regexp"
	"strings"

	"flamebook/importers/internal/shared/lazy"
)

// masks each find a part of a name that differs from run to run, between a first group
// and an optional second that stay.
var masks = []*regexp.Regexp{
	regexp.MustCompile(`(\bpid(?: |=|: ))-?\d+`),
	regexp.MustCompile(`(#)\d+( \(tid=)`),
	regexp.MustCompile(`((?:\(|, )(?:tid|id|segments|scripts|refcnt)=)\d+\b`),
	regexp.MustCompile(`((?:\(|, )0x)[0-9a-fA-F]{5,}\b`), // an image of 0x0 pixels is no address
	regexp.MustCompile(`(moz-nullprincipal:\{|moz-extension://)[0-9a-fA-F-]{36}`),
	regexp.MustCompile(`(<anonymized-)\d+(>)`),
}

// installation is the folder that Firefox is installed in, which differs from build to build.
var installation = lazy.Regexp(`jar:file:///.+/omni\.ja!`)

// mask replaces run-specific ids, which would keep equal things apart in a merge or comparison.
func mask(name string) string {
	if strings.Contains(name, "omni.ja!") {
		name = installation().ReplaceAllString(name, "jar:file:///.../omni.ja!")
	}
	if strings.ContainsAny(name, "0123456789") {
		for _, pattern := range masks {
			name = pattern.ReplaceAllString(name, "${1}N${2}")
		}
	}
	return name
}
