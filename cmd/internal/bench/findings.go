package main

import "flamebook/testdata/fleet"

func (b *bench) findings() {
	for _, c := range []struct{ name, path string }{
		{"1,000 profiles", b.fleet(1000)}, {"10,000 profiles", b.fleet(10_000)}, {"10,000 different programs", b.differentPrograms()},
	} {
		all := costs(3, b.top(c.path), []string{b.path("flamebook"), "findings", c.path})
		top, found := all[0], all[1]
		work := "`findings` on " + c.name + ", against `top`"
		b.within(work, duration(found.seconds), found.seconds/top.seconds, 3)
		b.within("peak memory of "+work, size(found.memory), found.memory/top.memory, 2)
	}
	all := costs(3, b.top(b.differentPrograms()), []string{b.path("flamebook"), "outliers", b.differentPrograms()})
	b.within("peak memory of `outliers` on 10,000 different programs, against `top`", size(all[1].memory), all[1].memory/all[0].memory, 2)
}

func (b *bench) differentPrograms() string {
	return b.workload("different-10000.tar", func(path string) error { return fleet.WriteDifferent(path, 10_000) })
}
