package processes

import (
	"testing"

	"flamebook/testdata/kit"
)

func TestMask(t *testing.T) {
	const uuid = "0a1b2c3d-0000-4000-8000-00000000abcd"
	for name, want := range map[string]string{
		"StreamTrans #3 (tid=4711)":  "StreamTrans #N (tid=N)",
		"js-zone(0x7f3bef2000)":      "js-zone(0xN)",
		"worker(a/b.js, 0x7f3bf0c0)": "worker(a/b.js, 0xN)",
		"top(about:blank, id=12)":    "top(about:blank, id=N)",
		"realm(<anonymized-17>)":     "realm(<anonymized-N>)",
		"source(scripts=12, a2.js)":  "source(scripts=N, a2.js)",
		"buffers(segments=3)":        "buffers(segments=N)",

		"content-parent(Browser, pid=-1, open channel, 0x7f3bfdbb00, refcnt=41)": "content-parent(Browser, pid=N, open channel, 0xN, refcnt=N)",
		"realm(moz-nullprincipal:{" + uuid + "})":                                "realm(moz-nullprincipal:{N})",
		"window(moz-extension://" + uuid + "/page.html)":                         "window(moz-extension://N/page.html)",
	} {
		kit.Equal(t, name, mask(name), want)
	}
	for _, name := range []string{"image(0x0, a.png)", "image(1920x1080)", "libc.so+0x12345678", "window(/a?id=3)", "HTML5 Parser", "bin-128", "rapid 3"} {
		kit.Equal(t, "a name without ids", mask(name), name)
	}
}
