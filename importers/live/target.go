package live

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"flamebook/importers/internal/shared/fetch"
	"flamebook/model/charset"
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

func (k profileKind) ofHeap() bool { return k.name == "heap" || k.name == "allocs" }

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
	// round is the target's seconds. The profile covers them, unless it is a snapshot.
	round    time.Duration
	snapshot bool
	// collects is set if the program is made to collect garbage. The address is then always
	// that of a heap snapshot, since net/http/pprof heeds gc=1 for nothing else.
	collects bool
}

var targetName = regexp.MustCompile(`^([\pL\pN_.-]+)=`)

// parseTarget reads [NAME=]URL. Without profiles, it takes the one that the URL names, or cpu.
// The URL's own seconds outrank the plan's.
func parseTarget(text string, plan Plan) (all []series, err error) {
	var name string
	// Without a scheme, what looks like a name may be the start of a user's.
	if match := targetName.FindStringSubmatch(text); match != nil {
		if rest := text[len(match[0]):]; fetch.IsURL(rest) || !strings.Contains(rest, "@") {
			name, text = match[1], rest
		}
	}
	address, err := fetch.Parse(fetch.WithScheme(text))
	if err != nil {
		return nil, err
	}
	base, own, err := splitPath(address.Path())
	if err != nil {
		return nil, err
	}
	seconds, ownSeconds := plan.Seconds, address.Parameter("seconds")
	if ownSeconds != "" {
		seconds, err = strconv.Atoi(ownSeconds)
		if err != nil || seconds < 1 || seconds > mostSeconds {
			return nil, fmt.Errorf("its seconds must be a whole number from 1 to %d", mostSeconds)
		}
	}
	gc, _ := strconv.Atoi(address.Parameter("gc")) // as net/http/pprof reads it
	target := cmp.Or(name, address.Host()+strings.TrimSuffix(base, "/debug/pprof"))
	for _, kind := range profileKinds {
		if !slices.Contains(plan.Profiles, kind.name) && (len(plan.Profiles) > 0 || kind != own) {
			continue
		}
		s := series{
			target: target, named: name != "", kind: kind, round: time.Duration(seconds) * time.Second,
			snapshot: kind.snapshot && (kind != own || ownSeconds == ""), collects: kind.ofHeap() && (plan.GC || gc > 0),
		}
		switch {
		case s.collects:
			s.address = address.At(base+"/heap", "").With("gc", "1")
		case s.snapshot:
			s.address = address.At(base+"/"+kind.endpoint, "")
		default:
			s.address = address.At(base+"/"+kind.endpoint, strconv.Itoa(seconds))
		}
		all = append(all, s)
	}
	return all, nil
}

// splitPath returns where a URL's endpoints are, and the profile that it names, or cpu.
func splitPath(whole string) (base string, own profileKind, err error) {
	switch {
	case path.Base(path.Dir(whole)) == "pprof":
		at := slices.IndexFunc(profileKinds, func(k profileKind) bool { return k.endpoint == path.Base(whole) })
		if at < 0 {
			return "", own, fmt.Errorf("it names none of the profiles %s", strings.Join(Profiles(), ", "))
		}
		return path.Dir(whole), profileKinds[at], nil
	case path.Base(whole) == "pprof":
		return whole, profileKinds[0], nil
	}
	return whole + "/debug/pprof", profileKinds[0], nil
}

// same reports whether two series would ask the same of one program.
func (s series) same(other series) bool {
	return s.address.Same(other.address) && s.kind == other.kind && s.snapshot == other.snapshot && (s.snapshot || s.round == other.round)
}

// ReadTargets reads a list of [NAME=]URL, with spaces or line ends between them. A word that
// begins with # makes the rest of its line a comment.
func ReadTargets(input io.Reader) (targets []string, err error) {
	const largest = 16 << 20
	text, err := io.ReadAll(io.LimitReader(charset.NewDecoder().Reader(input), largest+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > largest || bytes.IndexByte(text, 0) >= 0:
		return nil, errors.New("it is not a list of URLs")
	}
	for _, line := range strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		for word := range strings.FieldsSeq(line) {
			if strings.HasPrefix(word, "#") {
				break
			}
			targets = append(targets, word)
		}
	}
	if len(targets) == 0 {
		return nil, errors.New("it lists no URL")
	}
	return targets, nil
}

// ReadTargetFile is ReadTargets for a file, which its errors name.
func ReadTargetFile(name string) ([]string, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	targets, err := ReadTargets(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return targets, nil
}
