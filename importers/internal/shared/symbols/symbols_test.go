package symbols

import (
	"strings"
	"testing"

	"flamebook/testdata/kit"
)

func TestDemangle(t *testing.T) {
	for name, want := range map[string][2]string{
		"_ZN4Oven4HeatEi":   {"Oven::Heat(int)", "Oven::Heat"},
		"_Z4bakeIdET_i@plt": {"double bake<double>(int)@plt", "bake<double>@plt"},
		"_ZN3std2io5stdio6_print17h0123456789abcdefE": {"std::io::stdio::_print", "std::io::stdio::_print"},
		"_ZN10_$LT$T$GT$4drop17h0123456789abcdefE":    {"<T>::drop", "<T>::drop"},
		"_RNvCs1234_4shop5knead":                      {"shop::knead", "shop::knead"},
		"clock_gettime@@GLIBC_2.17":                   {"clock_gettime", "clock_gettime"},
		"malloc@plt":                                  {"malloc@plt", "malloc@plt"},
		"__ZN4Oven4HeatEi":                            {"Oven::Heat(int)", "Oven::Heat"},
		"_Zebra":                                      {"_Zebra", "_Zebra"},
	} {
		kit.Equal(t, name, [2]string{readable(name), Demangle(name)}, want)
	}
	deep := "_Z1f" + strings.Repeat("P", 1<<20) + "i"
	kit.Equal(t, "a name that is too long", Demangle(deep) == deep, true)
}

func TestTable(t *testing.T) {
	table := newTable([]symbol{
		{start: 10, end: 20, name: "malloc", rank: 2}, {start: 10, end: 20, name: "__libc_malloc", rank: 1},
		{start: 15, end: 100, name: "a label", open: true},
		{start: 30, end: 100, name: "assembly", open: true}, {start: 40, end: 45, name: "last"},
	})
	for address, want := range map[uint64]string{9: "", 10: "malloc", 19: "malloc", 20: "", 39: "assembly", 40: "last", 45: ""} {
		kit.Equal(t, "name", table.Lookup(address), want)
	}
}
