package factor

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"flamebook/model/internal/lazy"
)

// A name is a file's or folder's name taken apart. For cpu-v2-web-03-20260302T0900-7.pb.gz, the
// version is v2, the host web-03, the time nine o'clock, 7 a counter, and the rest "cpu".
type name struct {
	time          time.Time
	version, host string
	// numbered is a word that we do not know with a number or letter, such as depot-3. It may
	// be a host, or the third snapshot of depot.
	numbered, numberedWord string
	hasCounter             bool
	rest                   string
}

const (
	edge          = `(?:^|[^[:alnum:]])`
	endEdge       = `(?:$|[^[:alnum:]])`
	earlierWords  = `before|old|base|baseline|control|main|master|stable|prod`
	laterWords    = `after|new|candidate|canary|experiment|treatment|patched|fixed|head|pr-?\d*`
	hostWords     = `host|node|pod|web|www|srv|server|instance|vm|replica|shard|ip|machine|box|db|edge|worker|backend|frontend`
	repeatWords   = `run|rep|repeat|trial|try|attempt|iter|iteration|bench|test|case|seed|size|n|build|job|batchsize|threads|pid`
	profileWords  = `cpu|heap|allocs?|goroutines?|mutex|block|profile|pprof|prof|perf|data|mem|memory|report|dump|trace|stacks?|samples?`
	momentWords   = `snap|snapshot|round|step|t|tick|minute|min|hour|day|week|seq|part|chunk|checkpoint|phase`
	fileExtension = `gz|zst|xz|bz2|zip|tar|tgz|pb|pprof|prof|json|txt|folded|collapsed|data|perf|jfr|cpuprofile|heapprofile|heapsnapshot|bin|xml|pftrace|out|speedscope|[fimu]\d*\.heap`
)

var (
	extensions = lazy.Regexp(`(?i)(\.(` + fileExtension + `))+$`)
	calendar   = lazy.Regexp(`(?:^|\D)(((?:19|20)\d\d)[-_.]?(0[1-9]|1[0-2])[-_.]?([0-3]\d)(?:[-_.T ]?([0-2]\d)[-_.:h]?([0-5]\d)(?:[-_.:m]?([0-5]\d))?)?Z?)(?:$|\D)`)
	unixTime   = lazy.Regexp(`(?:^|\D)((1\d{9})(?:\d{3}){0,3})(?:$|\D)`)
	address    = lazy.Regexp(edge + `(\d{1,3}(?:\.\d{1,3}){3}(?:[:_]\d{2,5})?|\d{1,3}(?:-\d{1,3}){3})` + endEdge)
	// A pod's name ends in two hashes without vowels.
	pod          = lazy.Regexp(`([a-z][a-z0-9]*-[bcdfghj-np-tv-z0-9]{8,10}-[bcdfghj-np-tv-z0-9]{5})` + endEdge)
	knownHost    = lazy.Regexp(`(?i)` + edge + `((?:` + hostWords + `)(?:[-_]?\d+|[-_][a-z]))` + endEdge)
	release      = lazy.Regexp(`(?i)` + edge + `((?:v|ver|version|rel|release|rev)[-_]?\d+(?:\.\d+)*(?:-?(?:rc|beta|alpha)\.?\d*)?|\d{1,4}\.\d{1,3}\.\d{1,3}|` + earlierWords + `|` + laterWords + `)` + endEdge)
	shortRelease = lazy.Regexp(`^(\d{1,3}\.\d{1,3})$`)
	commit       = lazy.Regexp(edge + `([0-9a-f]{7,12}|[0-9a-f]{40})` + endEdge)
	numberedWord = lazy.Regexp(`(?i)([[:alpha:]]+)(?:[-_. ]?\d+|[-_][a-z]` + endEdge + `)|\d+`)
	repeatWord   = lazy.Regexp(`(?i)^(` + repeatWords + `)$`)
	counterWord  = lazy.Regexp(`(?i)^(|` + profileWords + `|` + momentWords + `)$`)
	earlierWord  = lazy.Regexp(`(?i)` + edge + `(` + earlierWords + `)` + endEdge)
)

// IsEarlier reports whether a name is one that people give to the earlier of two.
func IsEarlier(text string) bool { return earlierWord().MatchString(text) }

// cutMark stands where a part was taken out, so that what is left does not run together.
const cutMark = "/"

func parseName(text string) (n name) {
	text = extensions().ReplaceAllString(text, "")
	n.time, text = cutTime(text)
	for _, pattern := range []*regexp.Regexp{address(), pod(), knownHost()} {
		if n.host == "" {
			n.host, text = cut(pattern, text)
		}
	}
	for _, pattern := range []*regexp.Regexp{release(), shortRelease()} {
		if n.version == "" {
			n.version, text = cut(pattern, text)
		}
	}
	if hash, rest := cut(commit(), text); n.version == "" && isCommit(hash) {
		n.version, text = hash, rest
	}
	n.rest = numberedWord().ReplaceAllStringFunc(text, func(piece string) string {
		switch word := numberedWord().FindStringSubmatch(piece)[1]; {
		case counterWord().MatchString(word):
			n.hasCounter = true
			return word
		case repeatWord().MatchString(word), n.numbered != "":
			return piece
		default:
			n.numbered, n.numberedWord = strings.TrimRight(piece, "-_. "+cutMark), word
			return cutMark
		}
	})
	return n
}

func isCommit(hash string) bool {
	return strings.ContainsAny(hash, "abcdef") && strings.ContainsAny(hash, "0123456789")
}

// cut takes a pattern's first group out of a text.
func cut(pattern *regexp.Regexp, text string) (found, rest string) {
	at := pattern.FindStringSubmatchIndex(text)
	if at == nil {
		return "", text
	}
	return text[at[2]:at[3]], text[:at[2]] + cutMark + text[at[3]:]
}

// cutTime takes a time without a zone for UTC, as the grid does.
func cutTime(text string) (time.Time, string) {
	if match := calendar().FindStringSubmatch(text); match != nil {
		var fields [6]int
		for i := range fields {
			fields[i], _ = strconv.Atoi(match[2+i]) // a field that is left out is 0
		}
		_, rest := cut(calendar(), text)
		return time.Date(fields[0], time.Month(fields[1]), fields[2], fields[3], fields[4], fields[5], 0, time.UTC), rest
	}
	if match := unixTime().FindStringSubmatch(text); match != nil {
		seconds, _ := strconv.ParseInt(match[2], 10, 64) // it has ten digits
		_, rest := cut(unixTime(), text)
		return time.Unix(seconds, 0).UTC(), rest
	}
	return time.Time{}, text
}
