package live

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/fetch"
)

// profileKind is one of net/http/pprof's profiles.
type profileKind struct {
	name, endpoint string
	// A snapshot is asked for without seconds, which would make it a difference.
	snapshot bool
}

var profileKinds = []profileKind{
	{"cpu", "profile", false}, {"heap", "heap", true}, {"goroutine", "goroutine", true},
	{"mutex", "mutex", false}, {"block", "block", false}, {"allocs", "allocs", false},
}

// Profiles names what can be recorded, the usual one first.
func Profiles() (names []string) {
	for _, kind := range profileKinds {
		names = append(names, kind.name)
	}
	return names
}

// series is one profile of one program, taken once or over and over.
type series struct {
	// target is the name that the user gave, if named, and else the URL without its credentials.
	target  string
	named   bool
	kind    profileKind
	address fetch.Address
}

var targetName = regexp.MustCompile(`^([\pL\pN_.-]+)=`)

// parseTarget reads [NAME=]URL. Without profiles, it takes the one that the URL names, or cpu.
func parseTarget(text string, profiles []string, seconds int) (all []series, err error) {
	var name string
	// Without a scheme, what looks like a name may be the start of a user's.
	if match := targetName.FindStringSubmatch(text); match != nil {
		if rest := text[len(match[0]):]; fetch.IsURL(rest) || !strings.Contains(rest, "@") {
			name, text = match[1], rest
		}
	}
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	address, err := fetch.Parse(text)
	if err != nil {
		return nil, err
	}
	base, usual := address.Path(), profileKinds[0].name
	if path.Base(path.Dir(base)) == "pprof" {
		at := slices.IndexFunc(profileKinds, func(k profileKind) bool { return k.endpoint == path.Base(base) })
		if at < 0 {
			return nil, fmt.Errorf("it names none of the profiles %s", strings.Join(Profiles(), ", "))
		}
		base, usual = path.Dir(base), profileKinds[at].name
	} else if path.Base(base) != "pprof" {
		base += "/debug/pprof"
	}
	target := cmp.Or(name, address.Host()+strings.TrimSuffix(base, "/debug/pprof"))
	for _, kind := range profileKinds {
		if slices.Contains(profiles, kind.name) || len(profiles) == 0 && kind.name == usual {
			covered := strconv.Itoa(seconds)
			if kind.snapshot {
				covered = ""
			}
			all = append(all, series{target, name != "", kind, address.At(base+"/"+kind.endpoint, covered)})
		}
	}
	return all, nil
}
