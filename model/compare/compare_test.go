package compare_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
	"flamebook/testdata/sim"
)

// profile draws one host as folded stacks. The change multiplies a stack's rate.
func profile(p *sim.Program, path string, samples float64, change func(stack string) float64, extra string) kit.Profile {
	rates := p.Shares.Map(func(stack string, share float64) float64 { return samples * share * change(stack) })
	drawn := p.Run(rates)
	for _, stack := range slices.Sorted(maps.Keys(drawn)) {
		extra += fmt.Sprintln(stack, drawn[stack])
	}
	return kit.Profile{Path: path, Folded: extra}
}

func unchanged(string) float64 { return 1 }

func diff(t *testing.T, profiles ...kit.Profile) (*model.Collection, *compare.Diff) {
	c := kit.Collect(t, profiles...)
	d, err := load.Ask(t, c, againstOld).Diff()
	kit.Must(t, err)
	return c, d
}

func TestDiffFindsPlantedChangesAndLittleElse(t *testing.T) {
	verdicts := func(p *sim.Program, base, shown int, factor float64) (real map[string]compare.Verdict) {
		var profiles []kit.Profile
		for i := range base {
			profiles = append(profiles, profile(p, fmt.Sprint("old/", i), 2000, unchanged, ""))
		}
		for i := range shown {
			profiles = append(profiles, profile(p, fmt.Sprint("new/", i), 2000, func(stack string) float64 {
				if strings.HasSuffix(stack, "leaf2") {
					return factor
				}
				return 1
			}, ""))
		}
		c, d := diff(t, profiles...)
		real = map[string]compare.Verdict{}
		for _, change := range d.Changes {
			if change.Verdict.Real() {
				real[c.Name(change.ID)] = change.Verdict
			}
		}
		return real
	}
	for _, sides := range [][2]int{{3, 3}, {5, 5}, {20, 5}, {20, 20}} {
		sim.Rate(t, fmt.Sprintf("%d against %d, nothing planted, nothing reported", sides[0], sides[1]), 90,
			func(p *sim.Program) bool { return len(verdicts(p, sides[0], sides[1], 1)) == 0 })
	}
	for _, c := range []struct {
		rows   int
		factor float64
		want   compare.Verdict
		least  int
	}{{5, 3, compare.Up, 95}, {10, 2, compare.Up, 90}, {10, 0.5, compare.Down, 90}, {20, 1.5, compare.Up, 90}} {
		sim.Rate(t, fmt.Sprintf("%d against %[1]d, a function times %g found", c.rows, c.factor), c.least,
			func(p *sim.Program) bool { return verdicts(p, c.rows, c.rows, c.factor)["work2"] == c.want })
	}
}

func TestWelchsTestMatchesADerivation(t *testing.T) {
	var profiles []kit.Profile
	for i, count := range []int{10, 20, 30} {
		profiles = append(profiles, kit.Profile{Path: fmt.Sprint("old/", i), Folded: fmt.Sprintln("f", count)},
			kit.Profile{Path: fmt.Sprint("new/", i), Folded: fmt.Sprintln("f", count+30)})
	}
	unpaired := againstOld
	unpaired.PairBy = []string{view.Unpaired}
	d, err := load.Ask(t, kit.Collect(t, profiles...), unpaired).Diff()
	kit.Must(t, err)
	// Both variances are 100, so t = 30/sqrt(200/3) with 4 degrees of freedom, whose
	// distribution has a closed form.
	square := 900 / (200.0 / 3)
	x := math.Sqrt(square / (square + 4))
	got := d.Changes[0]
	kit.Equal(t, "base, new and p", []float64{got.Base, got.New, got.P}, []float64{20, 50, 1 - x*(3-x*x)/2}, cmpopts.EquateApprox(1e-9, 0))
	kit.Equal(t, "verdict", got.Verdict, compare.Up)
	kit.Equal(t, "regressions above 149% and 150%", []int{len(d.Regressions(1.49)), len(d.Regressions(1.5))}, []int{1, 0})

	if _, few := diff(t, profiles[:5]...); few.Tested || few.Changes[0].Verdict != compare.Untested || !math.IsNaN(few.Changes[0].P) {
		t.Errorf("three against two were tested: %+v", few.Changes[0])
	}
}

// outliers returns the causes of each outlier among some hosts, of which the first few have a fault.
func outliers(t *testing.T, p *sim.Program, hosts, faulty int, samples func(host int) float64) map[string][]string {
	var profiles []kit.Profile
	for i := range hosts {
		fault := ""
		if quarter := samples(i) / 16; i < faulty {
			fault = fmt.Sprintf("main;handler1;retry;dial;connect %.0f\nmain;handler1;retry;dial;resolve %.0[1]f\nmain;handler1;retry;sleep %.0f\n", quarter, 2*quarter)
		}
		profiles = append(profiles, profile(p, fmt.Sprint(i), samples(i), unchanged, fault))
	}
	c := kit.Collect(t, profiles...)
	oddities, err := load.Ask(t, c, view.State{}).Outliers()
	kit.Must(t, err)
	found := map[string][]string{}
	for _, o := range oddities {
		for _, cause := range o.Because {
			if o.Outlier() {
				found[o.Row.Key] = append(found[o.Row.Key], c.Name(cause.Function))
			}
		}
	}
	return found
}

func TestOutliersAreFoundWithWhereTheyBegin(t *testing.T) {
	plenty := func(int) float64 { return 2000 }
	for _, hosts := range []int{5, 20, 100} {
		sim.Rate(t, fmt.Sprintf("%d hosts, nothing planted, nothing reported", hosts), 90, func(p *sim.Program) bool { return len(outliers(t, p, hosts, 0, plenty)) == 0 })
	}
	sim.Rate(t, "20 hosts, five with 1 to 25 samples, nothing reported", 90, func(p *sim.Program) bool {
		return len(outliers(t, p, 20, 0, func(host int) float64 { return map[bool]float64{true: float64(1 + 6*host), false: 2000}[host < 5] })) == 0
	})
	for _, c := range [][2]int{{5, 1}, {20, 1}, {20, 6}} {
		sim.Rate(t, fmt.Sprintf("%d hosts, a fault of 20%% in %d, just those named with just the function that has all of it", c[0], c[1]), 90, func(p *sim.Program) bool {
			found := outliers(t, p, c[0], c[1], plenty)
			for host := range c[1] {
				if !slices.Equal(found[fmt.Sprint(host)], []string{"retry"}) {
					return false
				}
			}
			return len(found) == c[1]
		})
	}
}

func TestTheDemoHasOneSickHostAndOneRegression(t *testing.T) {
	c := load.Shop(t)
	oddities, err := load.Ask(t, c, view.State{}).Outliers()
	kit.Must(t, err)
	odd := map[string]string{}
	for _, o := range oddities {
		if o.Outlier() {
			odd[o.Row.Label] = c.Name(o.Because[0].Function)
		}
	}
	const cause = "main.verifyPassword"
	kit.Equal(t, "outliers", odd, map[string]string{"cpu/v1/host-5.pb.gz": cause, "cpu/v2/host-5.pb.gz": cause})

	d, err := load.Ask(t, c, view.State{}.CompareWith(view.Baseline{Where: "dir2=v1"})).Diff()
	kit.Must(t, err)
	for name, want := range map[string]compare.Verdict{"main.(*shop).rankResults": compare.Up, "main.render": compare.Noise, cause: compare.Noise} {
		kit.Equal(t, name, d.Verdict(c.FunctionNamed(name, "")), want)
	}
}
