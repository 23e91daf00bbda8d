package paint

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"flamebook/model"
)

// packageOf returns the package, namespace, script or module that a function belongs to.
func packageOf(function model.Function) string {
	name := withoutArguments(function.Name)
	if namespace, _, found := strings.Cut(name, "::"); found {
		return namespace
	}
	path := name[:strings.LastIndexByte(name, '/')+1]
	parts := strings.Split(name[len(path):], ".")
	isGo := strings.HasSuffix(function.File, ".go")
	if !isGo && function.Qualifier != "" && function.File != "" {
		return function.File
	}
	if len(parts) == 1 || !isGo && strings.Contains(name, " ") {
		return cmp.Or(model.BaseName(function.Module), function.File, name)
	}
	isType := func(part string) bool { return part != "" && unicode.IsUpper(rune(part[0])) }
	if class := slices.IndexFunc(parts, isType); !isGo && class > 1 {
		return path + strings.Join(parts[:class], ".")
	}
	return path + parts[0]
}

// withoutArguments drops type arguments and parameters, and keeps a Go receiver such as (*T).
func withoutArguments(name string) string { return elideArguments(name, "") }

// elideArguments leaves a mark, unless that is empty, between the brackets whose contents it drops.
func elideArguments(name, mark string) string {
	if !strings.ContainsAny(name, "<[(") {
		return name
	}
	var kept strings.Builder
	var closers []byte
	for i := range len(name) {
		opener := strings.IndexByte("<[(", name[i])
		afterName := i > 0 && !strings.ContainsRune(". :", rune(name[i-1])) && !strings.HasSuffix(name[:i], "operator")
		switch {
		case opener >= 0 && (afterName || len(closers) > 0):
			closers = append(closers, ">])"[opener])
			if len(closers) == 1 && mark != "" {
				kept.WriteString(name[i:i+1] + mark + string(closers))
			}
		case len(closers) == 0:
			kept.WriteByte(name[i])
		case name[i] == closers[len(closers)-1]:
			closers = closers[:len(closers)-1]
		}
	}
	if len(closers) > 0 {
		return name
	}
	return strings.TrimSuffix(kept.String(), " const")
}

// isPlace matches a file's name, with or without a line, whose dots part no words.
var isPlace = regexp.MustCompile(`\.\w+(:\d+)+$|\.([cm]?js|[jt]sx?|py|rb|php|html|css|cpp)$`)

// labels are the ever shorter forms of a function's name.
type labels struct {
	usual []string
	// distinct are for when another function in view has the same last form.
	distinct []string
}

func labelsOf(function model.Function) labels {
	usual := Shortenings(function.Name)
	last, place := len(usual)-1, ShortPlace(function)
	switch {
	case place != "" && strings.Contains(function.Name, "anonymous") && last == 0:
		forms := []string{function.Name + " " + place, place}
		return labels{forms, forms}
	case last == 0 && place != "":
		return labels{usual, []string{function.Name + " " + place, function.Name}}
	case last == 0:
		return labels{usual, usual}
	}
	return labels{usual, append(usual[:last:last], receiver.Replace(usual[last-1]))}
}

var receiver = strings.NewReplacer("(*", "", ").", ".")

// Shortenings lists ever shorter forms of a name. It loses its package path, then its
// arguments, then one qualifying word after another. One of over 16 KiB is left as it is.
func Shortenings(name string) []string {
	if len(name) > longestDrawn {
		return []string{name}
	}
	plain := withoutArguments(name)
	if strings.Contains(plain, " ") && !strings.Contains(plain, "::") {
		return []string{name} // prose, or a name with its place
	}
	path := plain[:strings.LastIndexByte(plain, '/')+1]
	if path == plain {
		path = ""
	}
	forms := []string{name, strings.TrimPrefix(name, path), plain[len(path):]}
	rest := plain[len(path):]
	if isPlace.MatchString(rest) {
		return slices.Compact(forms)
	}
	if plain != name && !strings.ContainsAny(rest, ".:") {
		// The arguments may be all that tells it from others, so their loss must show.
		return slices.Compact([]string{name, forms[1], strings.TrimPrefix(elideArguments(name, ellipsis), path)})
	}
	const mostTails = 32 // each form may have to be measured
	var tails []string
	for {
		cut := strings.IndexAny(rest, ".:")
		rest = strings.TrimLeft(rest[cut+1:], ".:")
		if cut < 0 || !meaningfulAlone(rest) {
			return slices.Compact(append(forms, tails[max(0, len(tails)-mostTails):]...))
		}
		tails = append(tails, rest)
	}
}

// meaningfulAlone reports whether the end of a name can stand for it, unlike func1, 2 or so+0x1f.
func meaningfulAlone(rest string) bool {
	if number, closure := strings.CutPrefix(rest, "func"); closure && number != "" {
		rest = number
	}
	return len(rest) > 2 && !unicode.IsDigit(rune(rest[0])) && !strings.Contains(rest, "+0x")
}
