//go:build cgo && !nogui

package ui

import (
	"path/filepath"
	"testing"

	"flamebook/testdata/kit"
	"flamebook/testdata/large"
)

func TestTheRealWindowOutlivesMembersThatNeedTooMuchMemory(t *testing.T) {
	d, program, home := onDesktop(t)
	for name, data := range map[string][]byte{
		"1": []byte("main;work 7\n"), "2": large.DeepStacks(590), "3": large.EndlessCPUProfile(200), "4": large.EqualSamples(60),
	} {
		kit.WriteFile(t, home, "in/"+name, data)
	}
	w := d.Open(kit.Program(t, "prlimit"), "--data=2147483648", program, filepath.Join(home, "in"))
	w.Expect("in · merged 2 of 2")
	w.Keys("Right", "End")
	w.Expect("4 · 2 of 2")
}
