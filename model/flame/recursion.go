package flame

import "flamebook/model"

// firstDepths gives each path of a collection its length if its last function is new to it,
// and 0 if that function recurs. With these, function totals take one pass over a tree in
// the order of memory, and no walk.
func firstDepths(c *model.Collection) []uint32 {
	type links struct{ firstChild, nextSibling model.PathID }
	sizes := c.Sizes()
	depths, tree, open := make([]uint32, sizes.Paths), make([]links, sizes.Paths), make([]uint32, sizes.Functions)
	for id := model.PathID(sizes.Paths - 1); id > 0; id-- {
		parent, _ := c.Path(id)
		tree[id].nextSibling, tree[parent].firstChild = tree[parent].firstChild, id
	}
	for id, depth := tree[0].firstChild, uint32(1); id != 0; {
		_, function := c.Path(id)
		open[function]++
		if open[function] == 1 {
			depths[id] = depth
		}
		if child := tree[id].firstChild; child != 0 {
			id, depth = child, depth+1
			continue
		}
		for id != 0 {
			parent, function := c.Path(id)
			open[function]--
			if tree[id].nextSibling != 0 {
				id = tree[id].nextSibling
				break
			}
			id, depth = parent, depth-1
		}
	}
	return depths
}
