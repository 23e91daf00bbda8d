package v8profile

import "flamebook/importers/internal/shared/v8frame"

// MergeSampledLines makes one function of the nodes that have one name and script, if their
// writer gave the line that it sampled in place of the definition, as Bun did.
//
// V8 lists sampled lines apart, in positionTicks. Without those, the sign is a caller whose
// callees of one name have lines that do not look like definitions.
func (p *CPU) MergeSampledLines() {
	if p.hasPositionTicks || p.isOldForm {
		return
	}
	type callees struct {
		parent    int32
		name, url text
	}
	p.findParents()
	lines := map[callees]v8frame.Lines{}
	for _, n := range p.nodes {
		f := p.frames.callFrames[n.function]
		if !p.frames.spelled(f).IsNamed() {
			continue
		}
		key := callees{n.parent, f.name, f.url}
		lines[key] = lines[key].With(f.line)
		if lines[key].AreSampled() {
			p.frames.linesAreSampled = true
			p.frames.builder.Warnf("the lines seem to be sampled ones and not definitions, so functions of one name and script are merged")
			return
		}
	}
}
