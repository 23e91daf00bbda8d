package symbols

import (
	"strings"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/model"
)

// Name returns the one name that a native function has in every format: that of Demangle,
// also where the profiler has demangled it with its parameters.
func Name(spelled string) string {
	if name := Demangle(spelled); name != spelled {
		return name
	}
	if !strings.Contains(spelled, ")") || madeForAnother().MatchString(spelled) {
		return spelled
	}
	signature, isStub := strings.CutSuffix(spelled, "@plt")
	name, isSignature := withoutSignature(signature)
	switch {
	case !isSignature:
		return spelled
	case isStub:
		return name + "@plt"
	}
	return name
}

// Function interns a frame of a native function under its Name. Older saved views still find it.
func Function(b *model.Builder, spelled string, symbol model.Symbol, frame model.Frame) model.FrameID {
	name := Name(spelled)
	symbol.Name = b.Text(name)
	if name != spelled && symbol.SystemName == 0 {
		symbol.SystemName = b.Text(spelled)
	}
	frame.Symbol = b.Symbol(symbol)
	id := b.Frame(frame)
	if name != spelled {
		b.Renamed(spelled, "", id)
		b.Renamed(readable(spelled), "", id)
	}
	return id
}

var (
	// afterParameters is the qualifiers of a method, and the marks of a compiler's clones.
	afterParameters = lazy.Regexp(`^( const| volatile| restrict| &&?| \[clone [^\]]*\])*$`)
	// madeForAnother begins the names that keep the parameters of the function that they serve.
	madeForAnother = lazy.Regexp(`^[a-zA-Z -]+ (to|for|in) `)
	cloneInLLVM    = lazy.Regexp(` \(\.[\w.]+\)$`)
	operatorSign   = lazy.Regexp(`^operator(\(\)|<=>|<<=?|>>=?|->\*?|[<>]=?| (new|delete)(\[\])?|"" ?)`)
	// otherLanguage is in the signatures of Swift, Java and scripts, and in none of C++.
	otherLanguage = lazy.Regexp(`[^:]:[^:]|\w[./]\w|[;$]`)
)

// withoutSignature cuts the parameters off a demangled C++ name, and the return type off a template's.
func withoutSignature(signature string) (name string, ok bool) {
	signature = cloneInLLVM().ReplaceAllString(signature, "")
	end := strings.LastIndexByte(signature, ')')
	if end < 0 || !afterParameters().MatchString(signature[end+1:]) {
		return "", false
	}
	start := openingOf(signature, end)
	if start <= 0 || signature[start-1] == ' ' || strings.HasSuffix(signature[:start], "operator") {
		return "", false
	}
	name = signature[:start]
	if !strings.Contains(name, "::") && otherLanguage().MatchString(signature[:end+1]) {
		return "", false
	}
	space, isBalanced := lastOuterSpace(name)
	if strings.HasSuffix(name, ">") && !strings.HasSuffix(name, "operator->") {
		name = name[space+1:]
	} else if space >= 0 && !strings.Contains(name, "::") {
		return "", false // words, such as a label's
	}
	return spaceAngles(name), isBalanced
}

func openingOf(text string, closing int) int {
	depth := 0
	for at := closing; at >= 0; at-- {
		switch text[at] {
		case ')':
			depth++
		case '(':
			depth--
		}
		if depth == 0 {
			return at
		}
	}
	return -1
}

// lastOuterSpace finds the space after a return type, or -1. Those in brackets or in an operator's name do not count.
func lastOuterSpace(name string) (space int, isBalanced bool) {
	space = -1
	var angles, others int
	for at := 0; at < len(name); at++ {
		switch c := name[at]; {
		case c == 'o' && strings.HasPrefix(name[at:], "operator") && (at == 0 || strings.IndexByte(": &*", name[at-1]) >= 0):
			sign := operatorSign().FindString(name[at:])
			if sign == "" && angles+others == 0 && strings.HasPrefix(name[at:], "operator ") {
				return space, true // a conversion, whose type ends the name
			}
			at += max(len(sign), 1) - 1
			if strings.HasPrefix(name[at+1:], " <") {
				at++
			}
		case c == '(' || c == '[' || c == '{':
			others++
		case c == ')' || c == ']' || c == '}':
			others--
		case others > 0:
		case c == '<':
			angles++
		case c == '>':
			angles--
		case c == ' ' && angles == 0 && !strings.HasPrefix(name[at:], " const::"):
			space = at
		}
	}
	return space, angles == 0 && others == 0
}

// spaceAngles writes >> as > >, since demanglers differ in that.
func spaceAngles(name string) string {
	if !strings.Contains(name, ">>") {
		return name
	}
	var spaced strings.Builder
	for at := range len(name) {
		if at > 0 && name[at] == '>' && name[at-1] == '>' && !strings.HasSuffix(name[:at], "operator>") {
			spaced.WriteByte(' ')
		}
		spaced.WriteByte(name[at])
	}
	return spaced.String()
}
