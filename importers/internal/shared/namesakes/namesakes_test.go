package namesakes

import (
	"testing"

	"flamebook/testdata/kit"
)

func TestQualifier(t *testing.T) {
	want := map[function]string{
		{"total", "/home/a/shop/cart.py"}:                    "",
		{"save", "/home/a/shop/cart/models.py"}:              "cart/models.py",
		{"save", `C:\shop\user\models.py`}:                   "user/models.py",
		{"<module>", "/home/a/shop/cart/__init__.py"}:        "cart/__init__.py",
		{"<module>", "__init__.py"}:                          "__init__.py",
		{"get", "/venv/lib/python3.12/site-packages/web.py"}: "web.py",
		{"get", "/home/a/shop/web.py"}:                       "shop/web.py",
		{"main.bake", "/src/oven.go"}:                        "",
		{"flush", "/src/log.c"}:                              "log.c",
		{"flush", "/src/net.c"}:                              "net.c",
		{"flush", ""}:                                        "",
	}
	var index Index
	for range 2 {
		for f := range want {
			index.Add(f.name, f.file)
		}
	}
	for f, qualifier := range want {
		kit.Equal(t, f.name+" in "+f.file, index.qualifier(f.name, f.file), qualifier)
	}
}
