package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"flamebook/testdata/kit"
)

func TestRecordingsThatNeedNames(t *testing.T) {
	checked := 0
	for _, folder := range []string{kit.Shared(t, "recordings/native-unsymbolized"), kit.Shared(t, "recordings/source-maps")} {
		var all map[string]struct {
			What            string
			Total           float64
			Self, Inclusive map[string]float64
			Names           map[string]string
		}
		kit.Must(t, json.Unmarshal(kit.ReadFile(t, filepath.Join(folder, "expected.json")), &all))
		t.Chdir(folder)
		for file, want := range all {
			measure, _, _ := strings.Cut(strings.ReplaceAll(want.What, ";", ","), ",")
			functions, total := map[string]listedFunction{}, 0.0
			for _, f := range functionsOf(t, fmt.Sprintf("top %s --symfs symfs --measure %s --inline=%t", file, measure, !strings.Contains(want.What, "without inlined"))) {
				functions[f.Name], total = f, total+f.Self
			}
			kit.Equal(t, file, total, want.Total)
			for name, self := range want.Self {
				kit.Equal(t, file+": self of "+name, functions[name].Self, self)
			}
			for name, inclusive := range want.Inclusive {
				kit.Equal(t, file+": total of "+name, functions[name].Total, inclusive)
			}
			for _, original := range want.Names {
				name, place, _ := strings.Cut(original, " ")
				kit.Equal(t, file+": "+original, strings.HasPrefix(functions[name].Qualifier, place+":"), true)
			}
			checked++
		}
	}
	kit.Equal(t, "at least the known recordings", checked >= 6, true)
}

func TestOneFunctionHasOneName(t *testing.T) {
	t.Chdir(t.TempDir())
	const sample = "bakery 7 1.000001:          1 cycles: \n\t1010 %s+0x1 (/bin/bakery)\n\n"
	for name, content := range map[string]string{
		"mangled.txt": fmt.Sprintf(sample, "_ZN4Oven4HeatEi"), "spelled.txt": fmt.Sprintf(sample, "Oven::Heat(int)"), "folded": "main;_ZN4Oven4HeatEi 1\n",
		"speedscope": `{"shared":{"frames":[{"name":"_ZN4Oven4HeatEi"}]},"profiles":[{"unit":"none","samples":[[0]],"weights":[1]}]}`,
		"pprof":      string(profileOf(t, "Oven::Heat(int)", "", 0, 1, 1)),
		"perf.data":  string(kit.ReadFile(t, kit.Fixture("perf/bakery.perf.data"))),
		"bakery":     string(kit.ReadFile(t, kit.Fixture("perf/symfs/tmp/bakery/bakery"))),
	} {
		kit.WriteFile(t, "in", name, []byte(content))
	}
	for _, flags := range []string{"", `--show-stack /^Oven::Heat\(int\)$/`} {
		var found []listedFunction
		for _, f := range functionsOf(t, "top in --strict --measure samples "+flags) {
			if strings.Contains(f.Name, "Heat") {
				found = append(found, f)
			}
		}
		kit.Equal(t, flags, found, []listedFunction{{Name: "Oven::Heat", Self: 5 + 6, Total: 5 + 6}}) // perf script counts 6 in the recording
	}
}

func TestInlineFlag(t *testing.T) {
	binary := kit.BuildCPlusPlus(t)
	code := kit.CodeOf(t, binary)
	t.Chdir(t.TempDir())
	for i := range 10 {
		kit.WriteFile(t, "in", fmt.Sprint(i), kit.Unsymbolized(t, "/srv/oven", code.BuildID, code.Offsets(5)))
	}
	named := func(flags string) map[string]listedFunction {
		functions := map[string]listedFunction{}
		for _, f := range functionsOf(t, "top in --symbols "+binary+" "+flags) {
			functions[f.Name] = f
		}
		return functions
	}
	with, without := named(""), named("--inline=false")
	kit.Equal(t, "an inlined function has samples", []bool{with["mix<long>"].Self > 0, without["mix<long>"].Self > 0}, []bool{true, false})
	kit.Equal(t, "its caller has them instead", without["shop::Oven::Heat"].Self, with["shop::Oven::Heat"].Total)
	warned := flamebook(t, "top in", "").stderr
	kit.Equal(t, warned, strings.Count(warned, "\n") == 1 && strings.Contains(warned, "in/0 and 9 more: frames in /srv/oven have no name"), true)
}
