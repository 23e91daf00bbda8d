package sourcemaps

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf16"

	"flamebook/importers/internal/shared/lazy"
)

var (
	identifier = lazy.Regexp(`^[\pL_$#][\pL\pN_$]*`)
	className  = lazy.Regexp(`\bclass\s+([\pL_$][\pL\pN_$]*)`)
	isScript   = lazy.Regexp(`\.([cm]?[jt]sx?|vue|svelte)$`)
	// definition is how a function begins in JavaScript or TypeScript, from its keyword, name or parameters on.
	definition = lazy.Regexp(`^(` + keyword + `|[\pL\pN_$#]*\??\s*([(<*\[]|=>))`)
	assignment = lazy.Regexp(`^(:[^=]+(=>[^=]+)?)?\s*=`)
	isKeyword  = lazy.Regexp(`^` + keyword)
)

const keyword = `(function|async|class|export|get|set|static|public|private|protected)\b`

var (
	// heads are what can stand before the parameters of a function whose name is elsewhere.
	heads = []string{"function", "function ", "function*", "async", "async ", "async function", "async function ", "constructor"}
	// links are what can stand between such a name and the parameters, minified or not.
	links = []string{"=", " = ", "=async", "=async ", "=function", " = async ", " = function", " = function ", "=async function"}
)

// original returns where a function is defined and its name there. An engine gives the position
// of its parameters, so the name has a segment some columns before. Fits is false where the map
// has no definition at either, as happens with that of another build.
func (m *sourceMap) original(name string, parameters position) (o origin, fits bool) {
	// An engine makes up names such as "get size" from words that minifiers keep.
	own := name[strings.LastIndexAny(name, " ./")+1:]
	o = m.at(parameters)
	o.name = name
	_, fits = m.definition(parameters)
	for _, head := range heads {
		found, defines := m.definition(parameters.back(len(head)))
		word := identifier().FindString(m.textAt(found))
		if defines && word == "constructor" {
			o.name = cmp.Or(m.classAround(found), name)
			return o, true
		}
		fits = fits || defines && (word == identifier().FindString(head) || !m.hasText(found.source))
	}
	if own == "" || identifier().FindString(own) != own {
		return o, fits
	}
	if found, defines := m.definition(parameters.back(width(own))); defines && (m.nameAt(found) != "" || !m.hasText(found.source)) {
		found.name = strings.TrimSuffix(name, own) + cmp.Or(m.nameAt(found), own)
		return found, true
	}
	if fits {
		o.name = cmp.Or(m.assignedName(name, parameters), name)
	}
	return o, fits
}

// assignedName finds the variable of "a=function(" or the class of "A.prototype.heat=function(",
// which an engine calls A.heat.
func (m *sourceMap) assignedName(name string, parameters position) string {
	members := name[len(identifier().FindString(name)):]
	for _, hidden := range []string{"", ".prototype"} {
		for _, link := range links {
			found, begins := m.beginning(parameters.back(width(name + hidden + link)))
			word := m.nameAt(found)
			if !begins || word == "" || word == "prototype" || found.line != m.at(parameters).line {
				continue
			}
			rest, isSame := strings.CutPrefix(m.textAt(found), word+hidden+members)
			if isSame && assignment().MatchString(rest) || !m.hasText(found.source) && hidden+members == "" {
				return word + members
			}
		}
	}
	return ""
}

// width counts as columns do.
func width(text string) int { return len(utf16.Encode([]rune(text))) }

// definition is beginning for a segment that can be the start of a function.
func (m *sourceMap) definition(p position) (o origin, found bool) {
	o, found = m.beginning(p)
	canCheck := found && isScript().MatchString(o.source) && m.hasText(o.source)
	return o, found && (!canCheck || definition().MatchString(m.textAt(o)))
}

func (m *sourceMap) hasText(source string) bool {
	return len(m.linesOf(source)) > 1 || m.linesOf(source)[0] != ""
}

// nameAt falls back on the source's text, since some compilers list no names.
func (m *sourceMap) nameAt(o origin) string {
	word := identifier().FindString(m.textAt(o))
	if slices.Contains([]string{"const", "let", "var", "this"}, word) || isKeyword().MatchString(word) {
		word = ""
	}
	return cmp.Or(o.name, word)
}

// textAt returns the rest of an origin's line, if the map has the source's text.
func (m *sourceMap) textAt(o origin) string {
	lines := m.linesOf(o.source)
	if o.line < 1 || o.line > len(lines) {
		return ""
	}
	column := 0
	for at, r := range lines[o.line-1] {
		if column >= o.column {
			return lines[o.line-1][at:]
		}
		column += utf16.RuneLen(r)
	}
	return ""
}

// classAround names a constructor, which goes by the name of its class.
func (m *sourceMap) classAround(constructor origin) string {
	for _, line := range slices.Backward(m.linesOf(constructor.source)[:constructor.line]) {
		if match := className().FindStringSubmatch(line); match != nil {
			return match[1]
		}
	}
	return ""
}
