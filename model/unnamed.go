package model

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// addressName returns the name and qualifier of a frame without a symbol.
func (b *Builder) addressName(frame Frame) (name string, qualifier TextID) {
	file := b.modules.Values()[frame.Module].first()
	name = "0x" + strconv.FormatUint(frame.Address, 16)
	if module := BaseName(b.texts.List().At(uint32(file))); module != "" {
		return module + "+" + name, b.Text(module)
	}
	return name, file
}

// Symbolized notes the frame that a binary gave for one without a symbol, so that a view which
// was made without the binary still finds it.
func (b *Builder) Symbolized(unnamed Frame, named FrameID) {
	name, qualifier := b.addressName(unnamed)
	b.renamings = append(b.renamings, renaming{b.Text(name), qualifier, named})
}

// UnnamedModule is an executable or library with frames that show only an offset.
type UnnamedModule struct {
	File, BuildID string
	// Share is the part of all samples that have such a frame. Negative values count by their size.
	Share float64
}

// UnnamedModules lists the modules whose binaries would name some of a sum's frames, the largest share first.
func (c *Collection) UnnamedModules(sum *Sum) (modules []UnnamedModule) {
	type cost struct {
		size      float64
		lastStack StackID
	}
	costs, whole := map[ModuleID]*cost{}, 0.0
	for i, stack := range sum.Stacks {
		value := sum.Values[i]
		size := max(float64(value), -float64(value))
		whole += size
		for at := stack; at != 0 && value != 0; at = StackID(c.stacks[at].Parent) {
			frame := c.frames[c.stacks[at].Key]
			if frame.flags()&Unsymbolized == 0 || frame.module() == 0 {
				continue
			}
			in := costs[frame.module()]
			if in == nil {
				in = &cost{}
				costs[frame.module()] = in
			}
			if in.lastStack != stack {
				in.size, in.lastStack = in.size+size, stack
			}
		}
	}
	for id, in := range costs {
		module := c.modules[id]
		modules = append(modules, UnnamedModule{c.Text(module.File), c.Text(module.BuildID), in.size / whole})
	}
	slices.SortFunc(modules, func(a, b UnnamedModule) int {
		return cmp.Or(cmp.Compare(b.Share, a.Share), strings.Compare(a.File, b.File), strings.Compare(a.BuildID, b.BuildID))
	})
	return modules
}
