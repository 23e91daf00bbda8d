package code_test

import (
	"testing"

	"flamebook/model"
	"flamebook/model/internal/code"
	"flamebook/testdata/kit"
)

func TestOrigins(t *testing.T) {
	for want, functions := range map[code.Origin][]model.Function{
		code.Own: {
			{Name: "main.serve", File: "/src/shop/main.go"},
			{Name: "example.com/shop/cart.(*Cart).Add", File: "example.com/shop/cart/cart.go"},
			{Name: "shop/cart.Total"},
			{Name: "com.example.Cart.add"},
			{Name: "Oven::Heat", Module: "/usr/local/bin/bakery"},
			{Name: "index.render", File: "/app/index.js"},
			{Name: "freeze"},
		},
		code.Library: {
			{Name: "encoding/json.Marshal", File: "/usr/local/go/src/encoding/json/encode.go"},
			{Name: "sort.Slice"},
			{Name: "github.com/a/b.Parse", File: "github.com/a/b@v1.2.0/parse.go"},
			{Name: "java.util.HashMap.put"},
			{Name: "parse", File: `C:\app\node_modules\yaml\index.js`},
			{Name: "get", File: "/venv/lib/python3.12/site-packages/requests/api.py"},
			{Name: "std::vector<int>::push_back"},
			{Name: "inflate", Module: "/usr/lib/x86_64-linux-gnu/libz.so.1"},
		},
		code.Runtime: {
			{Name: "runtime.mallocgc"},
			{Name: "(garbage collector)"},
			{Name: "qsort", Module: "/lib/x86_64-linux-gnu/libc.so.6"},
			{Name: "schedule", Module: "[kernel.kallsyms]"},
			{Name: "_PyEval_EvalFrameDefault"},
		},
	} {
		for _, function := range functions {
			kit.Equal(t, function.Name, code.OriginOf(function), want)
		}
	}
}
