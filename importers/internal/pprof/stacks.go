package pprof

import (
	"fmt"
	"slices"

	"flamebook/model"
)

// recallStacks finds the samples whose stacks the collection has already.
func (d *decoder) recallStacks() {
	// Recalled stacks do not count towards the limit on a call tree, and a refusal must not depend on what
	// was read before. So a profile that could pass the limit recalls none. A location's id takes a byte at least.
	canRecall := int64(len(d.data))*int64(d.mostFrames) <= d.member.Limits.Stacks
	d.fingerprints = resized(d.fingerprints, len(d.messages[sampleField]))
	if canRecall {
		for i := range d.fingerprints {
			d.fingerprints[i] = d.stackFingerprint(i)
		}
	}
	d.recalled = d.builder.Recall(d.recalled[:0], d.fingerprints)
}

func (d *decoder) stackFingerprint(sample int) (none model.Fingerprint) {
	var sum fingerprint
	for _, id := range d.locationsOf(sample) {
		position := d.locationIDs.find(id)
		if position == missing || d.locations[position].fingerprint == (fingerprint{}) {
			return none
		}
		sum = sum.then(d.locations[position].fingerprint)
	}
	return model.Fingerprint{sum.x, sum.y}
}

// locationsOf returns the ids from the innermost. They are valid until the next call.
func (d *decoder) locationsOf(sample int) []uint64 {
	d.ids = d.ids[:0]
	fields := d.message(d.messages[sampleField][sample])
	for fields.Next() {
		if fields.Number == stackField {
			d.ids = fields.Uints(d.ids)
		}
	}
	d.fail(fields.Err())
	return d.ids
}

// stack returns a sample's stack, which it interns unless it was recalled.
func (d *decoder) stack(sample int) (stack model.StackID) {
	if d.recalled[sample] != 0 {
		return d.recalled[sample]
	}
	for _, id := range slices.Backward(d.locationsOf(sample)) {
		position := d.locationIDs.find(id)
		if position == missing {
			d.fail(fmt.Errorf("a sample names location %d, which is missing", id))
		}
		if d.err != nil || d.builder.Err() != nil {
			return 0
		}
		for _, frame := range d.framesOf(position) {
			stack = d.builder.Push(stack, frame)
		}
	}
	d.builder.Remember(d.fingerprints[sample], stack)
	return stack
}
