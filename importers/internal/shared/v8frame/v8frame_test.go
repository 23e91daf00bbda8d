package v8frame

import (
	"testing"

	"flamebook/testdata/kit"
)

func TestQualifier(t *testing.T) {
	for function, want := range map[Function]string{
		{"bake", "file:///srv/my%20app/oven.js", 3, 14}: "/srv/my app/oven.js:3:14",
		{"bake", "/srv/my app/oven.js", 3, 14}:          "/srv/my app/oven.js:3:14",
		{"bake", "file:///C:/app/oven.js", 3, 0}:        `C:\app\oven.js:3`,
		{"bake", "file:///100%.js", 0, 5}:               "/100%.js",
		{"bake", "http://localhost/a%20b.js", 1, 1}:     "http://localhost/a%20b.js:1:1",
		{"evaluated", "", 2, 7}:                         ":2:7",
		{"(program)", "", 0, 0}:                         "",
	} {
		kit.Equal(t, function.URL, function.Qualifier(), want)
	}
}
