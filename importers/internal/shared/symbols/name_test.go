package symbols

import (
	"strings"
	"testing"

	"flamebook/testdata/kit"
)

func TestName(t *testing.T) {
	for spelled, want := range map[string]string{
		"_ZN4Oven4HeatEi":                    "Oven::Heat",
		"Oven::Heat(int, bool) const &":      "Oven::Heat",
		"Oven::Heat(int) [clone .cold]":      "Oven::Heat",
		"Oven::Heat(int) (.cold)":            "Oven::Heat",
		"Oven::Heat(int)@plt":                "Oven::Heat@plt",
		"knead(long, ...)":                   "knead",
		"operator new[](unsigned long)":      "operator new[]",
		"Oven::operator()(int)":              "Oven::operator()",
		"Oven::operator bool() const":        "Oven::operator bool",
		"long mix<std::vector<long>>(long)":  "mix<std::vector<long> >",
		"bool operator< <int>(Tray, Tray)":   "operator< <int>",
		"(anonymous namespace)::rest(void*)": "(anonymous namespace)::rest",
	} {
		kit.Equal(t, spelled, Name(spelled), want)
	}
	for _, name := range []string{
		"Oven::operator()", "Oven::Heat(int)::{lambda()#1}::operator()", "main.(*Oven).Heat", "shop.Oven.heat(int)", "heat(to:)",
		"closure #1 in Oven.heat()", "-[Oven(Gas) heat:]", "(root)", "Reflow (inner)", "heat (oven.js:3)", "<(A, B) as core::ops::Drop>::drop",
		"core::ptr::drop_in_place<(A, B)>", "do layout(inner)",
	} {
		kit.Equal(t, name, Name(name), name)
	}
}

// binutils' demangler stands for the profilers that write names with their parameters.
func TestNameOfEveryFunctionInTheCPlusPlusLibrary(t *testing.T) {
	library := strings.TrimSpace(string(kit.Run(t, "", "g++", "-print-file-name=libstdc++.so")))
	list := func(flags ...string) []string {
		return strings.Split(string(kit.Run(t, "", "nm", append(flags, "-Dp", "--defined-only", "--without-symbol-versions", library)...)), "\n")
	}
	mangled, spelled, checked := list(), list("-C"), 0
	for i, line := range mangled {
		fields := strings.SplitN(line, " ", 3)
		if len(fields) < 3 || !strings.ContainsAny(fields[1], "TW") {
			continue
		}
		// The two demanglers agree on all but a few abbreviations.
		if signature := strings.SplitN(spelled[i], " ", 3)[2]; signature == readable(fields[2]) {
			checked++
			if got, want := Name(signature), Name(fields[2]); got != want {
				t.Errorf("%s\n got %s\nwant %s", signature, got, want)
			}
		}
	}
	kit.Equal(t, "thousands were checked", checked > 3000, true)
}
