package perf

import (
	"cmp"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/javaname"
	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/importers/internal/shared/v8frame"
	"flamebook/model"
)

func function(b *model.Builder, name, readable, file string) model.SymbolID {
	symbol := model.Symbol{Name: b.Text(readable), File: b.Text(file)}
	if name != readable {
		symbol.SystemName = b.Text(name)
	}
	return b.Symbol(symbol)
}

var (
	jitMapName = lazy.Regexp(`^perf-\d+\.map$`)
	// injectedName is a file that perf inject --jit wrote for one compiled function.
	injectedName = lazy.Regexp(`^jitted-\d+-\d+\.so$`)
)

// holdsJITCode reports whether a module's names are those that a runtime gave its compiled code.
func holdsJITCode(path string) bool {
	name := model.BaseName(path)
	return jitMapName().MatchString(name) || injectedName().MatchString(name)
}

// jitFrames splits the chain of inlined methods that a Java agent writes as one name.
func jitFrames(b *model.Builder, frame model.Frame, name, file string) (frames []model.FrameID) {
	names := []string{name}
	if strings.Contains(name, "::") && !strings.Contains(name, " ") && !strings.Contains(name, "operator->") {
		names = strings.Split(name, "->")
	}
	for _, name := range names {
		var renamed bool
		frame.Symbol, renamed = jitFunction(b, name, file)
		id := b.Frame(frame)
		if renamed {
			b.Renamed(name, "", id)
		}
		frames = append(frames, id)
		frame.Flags |= model.Inlined
	}
	return frames
}

var (
	// v8Name is like "JS:*price /srv/shop.js:4:15". The mark before the name is the tier.
	v8Name      = lazy.Regexp(`^(?:JS|LazyCompile|InterpretedFunction|Function|Script|Eval):(?:[~^+*]'?)?(.*)$`)
	v8Position  = lazy.Regexp(`:(\d{1,9})(?::(\d{1,9}))?$`)
	scriptStart = lazy.Regexp(` (?:/|[A-Za-z]:\\|[a-z-]+://|node:)`)
	// hotSpotName is like "double shop.Cart.total(int)", which all tiers share.
	hotSpotName = lazy.Regexp(`^[^ (]+ ([^ (:]+)\.([^ .(:]+)\([^()]*\)$`)
	// agentName is a JVMTI agent's, like "Lshop/Cart;::total" or, from perf-map-agent with
	// dottedclass, "shop.Cart::total". A descriptor, a source position and a mark of inlining may follow.
	agentName = lazy.Regexp(`^(?:L([^ ;:]+);(?:::|\.)?|([^ ;:]+[./][^ ;:]+)::)([^ (:;]+?)(?:\(\S*)?(?:_\[[ij]\])?$`)
	// tierSuffix ends the names of .NET's methods and of WebAssembly in V8.
	tierSuffix = lazy.Regexp(`\[(?:MinOptJitted|QuickJitted|Optimized(?:Tier1(?:OSR)?)?|InstrumentedTier(?:Optimized)?|PreJIT)\]$|-(?:\d+-)?(?:liftoff|turbofan)$`)
)

// jitFunction makes one function of all that a runtime compiled from one source, and where the
// name allows, the same one as the runtime's own profiles give.
func jitFunction(b *model.Builder, name, file string) (id model.SymbolID, renamed bool) {
	stable := tierSuffix().ReplaceAllString(name, "")
	if match := v8Name().FindStringSubmatch(stable); match != nil {
		return scriptFunction(match[1]).Symbol(b), true
	}
	if match := hotSpotName().FindStringSubmatch(stable); match != nil {
		return javaMethod(b, name, match[1], match[2], file), true
	}
	if match := agentName().FindStringSubmatch(stable); match != nil {
		return javaMethod(b, name, cmp.Or(match[1], match[2]), match[3], file), true
	}
	return function(b, name, symbols.Demangle(stable), file), stable != name
}

func javaMethod(b *model.Builder, name, class, method, file string) model.SymbolID {
	return function(b, name, javaname.Class(class)+"."+method, cmp.Or(file, javaname.File(class)))
}

// scriptFunction reads "NAME SCRIPT:LINE:COLUMN". Both name and script may be empty or have spaces.
func scriptFunction(text string) (f v8frame.Function) {
	position := v8Position().FindStringSubmatch(text)
	if position != nil {
		text = strings.TrimSuffix(text, position[0])
		f.Line, _ = strconv.ParseInt(position[1], 10, 64)
		f.Column, _ = strconv.ParseInt(position[2], 10, 64) // old versions give none
	}
	space := strings.LastIndexByte(text, ' ')
	if start := scriptStart().FindStringIndex(text); start != nil {
		space = start[0]
	} else if position == nil || space < 0 {
		return v8frame.Function{Name: text, Line: f.Line, Column: f.Column}
	}
	f.Name, f.URL = text[:space], text[space+1:]
	return f
}
