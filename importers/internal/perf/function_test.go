package perf

import (
	"fmt"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/testdata/kit"
)

func TestOneFunctionForAllTiers(t *testing.T) {
	for want, names := range map[[2]string][]string{
		{"get size", "/srv/my shop/cart.js:2:15"}: {
			"JS:~get size /srv/my shop/cart.js:2:15", "JS:+'get size /srv/my shop/cart.js:2:15", "JS:*get size file:///srv/my%20shop/cart.js:2:15",
		},
		{"(anonymous)", "/srv/a.js:1:1"}:    {"Eval:~ /srv/a.js:1:1", "JS:^ /srv/a.js:1:1", "Script:~ /srv/a.js:1:1"},
		{"next", "node:internal/url:330:9"}: {"JS:~next node:internal/url:330:9", "InterpretedFunction:next node:internal/url:330:9"},
		{"tick", "node.js:387"}:             {"LazyCompile:tick node.js:387", "LazyCompile:*tick node.js:387"},
		{"evaluated", ":1:13"}:              {"JS:~evaluated :1:13", "JS:*evaluated :1:13"},
		{"fib", ""}:                         {"JS:fib-3-liftoff", "JS:fib-3-turbofan"},
		{"shop.Cart.total", ""}:             {"double shop.Cart.total(int)", "long shop.Cart.total(byte[], int)"},
		{"shop.Cart$$Lambda.apply", ""}:     {"int shop.Cart$$Lambda$97/0x00007faff4058d48.apply()", "int shop.Cart$$Lambda/0x000078aa01000c00.apply()"},
		{"shop.Till$$Lambda.apply", ""}:     {"Lshop/Till$$Lambda$3/1831932724;::apply", "Lshop/Till$$Lambda$8/0x0000000800c01234;::apply"},
		{"shop.Till.<init>", ""}: {
			"void shop.Till.<init>(int)", "Lshop/Till;::<init>", "Lshop/Till;.<init>", "Lshop/Till;<init>(I)V", "shop.Till::<init>", "shop/Till::<init>_[j]",
			"Lshop/Till;::<init>(Ljava/lang/String;)V(Till.java:7)_[i]",
		},
		{"Lane.open", ""}:                  {"LLane;::open", "void Lane.open()"},
		{"Lane::open", ""}:                 {"Lane::open"},
		{"py::total:/srv/shop.py", ""}:     {"py::total:/srv/shop.py"},
		{"int32 [Shop] Cart::Total()", ""}: {"int32 [Shop] Cart::Total()[QuickJitted]", "int32 [Shop] Cart::Total()[OptimizedTier1]"},
		{"RegExp:a b:1", ""}:               {"RegExp:a b:1"},
		{"Builtin:ArrayMap", ""}:           {"Builtin:ArrayMap"},
	} {
		for _, module := range []string{"/tmp/perf-7.map", "/srv/jitted-7-12.so"} {
			var text []byte
			for _, name := range names {
				text = fmt.Appendf(text, "node 7 1.000001:          1 cycles: \n\t            1010 %s+0x1 (%s)\n\n", name, module)
			}
			c := formattest.Bytes(t, Script, "input", text)
			var got [][2]string
			for id := model.FunctionID(1); int(id) < c.Sizes().Functions; id++ {
				got = append(got, [2]string{c.Name(id), c.Function(id).Qualifier})
			}
			kit.Equal(t, names[0], got, [][2]string{want})
		}
	}
}
