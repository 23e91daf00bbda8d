package heap

// variable is the kind of reference by which a scope holds a variable.
const variable Kind = "context"

// holdingProperties returns for each object the property or variable by which its dominator holds
// it, as a position in names. The first name is empty, for an object that is held otherwise.
//
// The keys of a dictionary would split its branch into splinters. So where a branch is held under
// many names, only those stay that retain a fair part of it.
func (g *Graph) holdingProperties() (byObject []uint32, names []string) {
	const fewNames, fairPart = 32, 100
	t, plain := &g.table, g.tree()
	byObject, names = make([]uint32, g.Len()), []string{""}
	type label struct {
		link uint8
		text uint32
	}
	numbers := map[label]uint32{}
	for o := range g.Objects() {
		for r := t.Starts[o]; r < t.Starts[o+1]; r++ {
			target, kind := t.Targets[r], t.ReferenceTypes[t.Links[r]].Kind
			isNamed := (kind == Property || kind == variable) && t.Flags[r]&(Numbered|NoOwner) == 0
			if !isNamed || g.dominators[target] != o || byObject[target] != 0 || t.Texts.At(t.Labels[r]) == "" {
				continue
			}
			key := label{t.Links[r], t.Labels[r]}
			if numbers[key] == 0 {
				numbers[key], names = uint32(len(names)), append(names, g.reference(o, r).Label())
			}
			byObject[target] = numbers[key]
		}
	}
	retained, nameCounts, wholes := map[[2]uint32]int64{}, make([]int, len(plain.branches)), make([]int64, len(plain.branches))
	for o, name := range byObject {
		branch := plain.branchOf[o]
		if branch == plain.branchOf[g.dominators[o]] {
			continue // it has joined its dominator's branch
		}
		wholes[branch] += g.retained[o]
		if name == 0 {
			continue
		}
		if _, known := retained[[2]uint32{branch, name}]; !known {
			nameCounts[branch]++
		}
		retained[[2]uint32{branch, name}] += g.retained[o]
	}
	for o, name := range byObject {
		if branch := plain.branchOf[o]; nameCounts[branch] > fewNames && retained[[2]uint32{branch, name}] <= wholes[branch]/fairPart {
			byObject[o] = 0
		}
	}
	return byObject, names
}
