package findings

import (
	"maps"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/heap"
)

// growth has the figures of each frame of some heap snapshots, one for each snapshot.
type growth struct {
	collection *model.Collection
	series     []*model.Entry
	// own leaves out what a frame retains, and total has it.
	own, total map[model.PathID]levels
	byClass    map[model.FunctionID]levels
	heapSize   float64
}

type levels struct{ sizes, objects []int64 }

// leastLeak is the growth in bytes that is worth a finding.
func leastLeak(heapSize float64) float64 { return min(16<<10, heapSize/100) }

func (x *searcher) totalSize(e *model.Entry) float64 {
	return x.Lens.With(x.collection.MeasureNamed(heap.SizeMeasure)).Part(e, nil).Weight
}

func levelsOf[K comparable](all map[K]levels, key K, moments int) levels {
	if _, known := all[key]; !known {
		all[key] = levels{make([]int64, moments), make([]int64, moments)}
	}
	return all[key]
}

func (l levels) add(other levels) {
	for i := range l.sizes {
		l.sizes[i], l.objects[i] = l.sizes[i]+other.sizes[i], l.objects[i]+other.objects[i]
	}
}

func (x *searcher) growthOf(series []*model.Entry) *growth {
	c, moments, kept := x.collection, len(series), x.Filter.Kept()
	g := &growth{c, series, map[model.PathID]levels{}, map[model.PathID]levels{}, map[model.FunctionID]levels{}, x.totalSize(series[moments-1])}
	for i, e := range series {
		each := func(measure string, add func(own levels, value int64)) {
			x.Lens.With(c.MeasureNamed(measure)).Each(e, 1, func(stack model.StackID, _ model.LabelsID, value int64) {
				if kept == nil || kept[stack] {
					add(levelsOf(g.own, c.PathOf(stack), moments), value)
				}
			})
		}
		each(heap.SizeMeasure, func(own levels, size int64) { own.sizes[i] += size })
		each(heap.ObjectsMeasure, func(own levels, count int64) { own.objects[i] += count })
	}
	for path, own := range g.own {
		_, class := c.Path(path)
		levelsOf(g.byClass, class, moments).add(own)
		for at := path; at != 0; at, _ = c.Path(at) {
			levelsOf(g.total, at, moments).add(own)
		}
	}
	return g
}

func rise(values []int64) int64 { return values[len(values)-1] - values[0] }

// keepsRising is true of values that rise each time, and the last time by at least half as much as before.
func keepsRising(values []int64) bool {
	last := len(values) - 1
	for i := range last {
		if values[i+1] <= values[i] {
			return false
		}
	}
	return float64(values[last]-values[last-1]) >= float64(rise(values[:last]))/float64(last-1)/2
}

func (g *growth) class(path model.PathID) (name string, whole levels) {
	_, function := g.collection.Path(path)
	return g.collection.Name(function), g.byClass[function]
}

// growsInNumber is true of a frame that keeps gaining objects, which have not just come over from another.
func (g *growth) growsInNumber(path model.PathID) bool {
	const fewest = 4
	own, known := g.own[path]
	_, whole := g.class(path)
	return known && keepsRising(own.objects) && rise(own.objects) >= fewest && 2*rise(whole.objects) >= rise(own.objects) &&
		float64(rise(g.total[path].sizes)) >= leastLeak(g.heapSize)
}

// growsInSize is true of a frame whose own bytes keep rising by a fair part of the heap, as those of a list of
// numbers do. If it holds objects that come and go, that may be no more than room that a table keeps ready.
func (g *growth) growsInSize(path model.PathID) bool {
	own := g.own[path]
	_, whole := g.class(path)
	objects := g.total[path].objects
	return slices.Min(objects) == slices.Max(objects) && keepsRising(own.sizes) && float64(rise(own.sizes)) >= g.heapSize/100 && 2*rise(whole.sizes) >= rise(own.sizes)
}

// leaks returns one frame for each cause of growth. What a leaked object holds grows with it, and so does
// the list that holds it, so a cause is the outermost frame that grows in number, told by the best class in it.
func (g *growth) leaks() (leaks []model.PathID) {
	best, explained := map[model.PathID]model.PathID{}, map[model.PathID]bool{}
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(g.own)), g.isV8Internal)
	for _, path := range paths {
		if !g.growsInNumber(path) {
			continue
		}
		outermost := path
		for at := path; at != 0; at, _ = g.collection.Path(at) {
			explained[at] = true
			if g.growsInNumber(at) {
				outermost = at
			}
		}
		if other, known := best[outermost]; !known || g.tellsBetter(path, other, outermost) {
			best[outermost] = path
		}
	}
	causes := slices.Sorted(maps.Keys(best))
	for _, outermost := range causes {
		name, _ := g.class(best[outermost])
		leads := func(other model.PathID) bool {
			return g.growInStep(other, outermost) && g.tellsBetter(best[other], best[outermost], other)
		}
		if isOwnClass(name) || !slices.ContainsFunc(causes, leads) {
			leaks = append(leaks, best[outermost])
		}
	}
	for _, path := range paths {
		isApart := !explained[path] && g.growsInSize(path)
		for at := path; at != 0 && isApart; at, _ = g.collection.Path(at) {
			_, isCause := best[at]
			isApart = !isCause
		}
		if isApart {
			leaks = append(leaks, path)
		}
	}
	return leaks
}

// growInStep is true of frames of one holder that gain about as many objects, as a map's keys and values do.
func (g *growth) growInStep(a, b model.PathID) bool {
	holder, _ := g.collection.Path(a)
	otherHolder, _ := g.collection.Path(b)
	gain, otherGain := rise(g.own[a].objects), rise(g.own[b].objects)
	return holder != 0 && holder == otherHolder && 10*min(gain, otherGain) >= 9*max(gain, otherGain)
}

// tellsBetter prefers a class of the program that carries a fair part of a cause, and then the one that carries more.
func (g *growth) tellsBetter(path, other, cause model.PathID) bool {
	const fairPart = 10
	isTelling := func(path model.PathID) bool {
		name, _ := g.class(path)
		return isOwnClass(name) && fairPart*rise(g.total[path].sizes) >= rise(g.total[cause].sizes)
	}
	if isTelling(path) != isTelling(other) {
		return isTelling(path)
	}
	return rise(g.total[path].sizes) > rise(g.total[other].sizes)
}

func (g *growth) chainTo(path model.PathID) (chain []model.FunctionID) {
	for path != 0 {
		callers, class := g.collection.Path(path)
		path, chain = callers, append(chain, class)
	}
	slices.Reverse(chain)
	return chain
}

// v8Classes are the classes that grow while V8 warms up.
var v8Classes = []string{"(compiled code)", "(object shape)", "(system)"}

// isV8Internal is true of such a frame, and of what compiled code holds.
func (g *growth) isV8Internal(path model.PathID) bool {
	name, _ := g.class(path)
	isCode := func(class model.FunctionID) bool { return g.collection.Name(class) == v8Classes[0] }
	return slices.Contains(v8Classes, name) || slices.ContainsFunc(g.chainTo(path), isCode)
}

// builtIn are the classes that say nothing about which code is at fault.
var builtIn = strings.Fields("Object Array Function Map Set WeakMap WeakSet Promise RegExp Date Error ArrayBuffer Uint8Array Buffer global Window")

func isOwnClass(name string) bool {
	isSystemClass := strings.HasPrefix(name, "(") || strings.Contains(name, " / ") || strings.HasPrefix(name, "java.") || strings.HasSuffix(name, "[]")
	return !isSystemClass && !slices.Contains(builtIn, name)
}
