package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"

	"flamebook/model/compare"
	"flamebook/testdata/kit"
)

func filterAndSort(entries int) func(int) {
	random, profiles := rand.New(rand.NewPCG(1, 2)), make([]kit.Profile, entries)
	for i := range profiles {
		profiles[i] = kit.Profile{Path: fmt.Sprintf("host-%d/%d", i%50, i), Folded: fmt.Sprint("main;work ", 1+random.IntN(1e6))}
	}
	v := newViewer(kit.Collect(fatal{}, profiles...))
	return func(round int) {
		state := v.State
		state.Where, state.Sort = fmt.Sprintf("dir1!=host-%d samples>100", round%50), "-samples"
		must(v.engine.Ask(context.Background(), v.Collection, state))
	}
}

func (b *bench) grid() {
	const few, many = 10_000, 100_000
	times := medians(15, filterAndSort(few), filterAndSort(many))
	b.within("filtering and sorting 100,000 rows, against 10,000", duration(times[1]), times[1]/times[0], many*math.Log(many)/(few*math.Log(few)))

	// The grid's widget is private to the window, so its own benchmark measures it.
	var report string
	for range 7 { // in turns, so that a slow moment of the machine hits both
		report += output("go", "test", "-run=^$", "-bench=Scroll", "-benchtime=500x", "./ui/internal/widgets")
	}
	scroll := func(rows string) float64 {
		var all []float64
		for _, match := range regexp.MustCompile(`Scroll/`+rows+`\b.*?([\d.]+) ns/op`).FindAllStringSubmatch(report, -1) {
			all = append(all, must(strconv.ParseFloat(match[1], 64))/1e9)
		}
		return compare.Median(all)
	}
	b.within("scrolling 100,000 rows, against 1,000", duration(scroll("100000")), scroll("100000")/scroll("1000"), 1.2)
}
