package main

import "flamebook/testdata/fleet"

func (b *bench) findings() {
	different := b.workload("different-10000.tar", func(path string) error { return fleet.WriteDifferent(path, 10_000) })
	for _, c := range []struct{ name, path string }{
		{"the 1,000", b.fleet(1000)}, {"the 10,000", b.fleet(10_000)}, {"10,000 different programs", different},
	} {
		all := costs(3, b.top(c.path), []string{b.path("flamebook"), "findings", c.path})
		top, found := all[0], all[1]
		b.within("`findings` on "+c.name+", against `top`: time", duration(found.seconds), found.seconds/top.seconds, 3)
		b.within("and peak memory", size(found.memory), found.memory/top.memory, 2)
	}
	all := costs(3, b.top(different), []string{b.path("flamebook"), "outliers", different})
	b.within("`outliers` on the different programs, against `top`: peak memory", size(all[1].memory), all[1].memory/all[0].memory, 2)
}
