package model

import "flamebook/model/internal/intern"

// fewestToAddUp leaves the samples of an ordinary profile as they came.
const fewestToAddUp = 1 << 18

// addUpKey is what untimed samples must share to be added up. Values of opposite signs stay apart.
type addUpKey struct {
	stack    StackID
	labels   LabelsID
	negative uint64 // a bit for each measure
}

func (k addUpKey) Hash() uint64 { return intern.Mix(uint64(k.stack)<<32|uint64(k.labels), k.negative) }

// addUpIfDue makes one sample of those that are equal but for their values, so that memory
// follows what is distinct. Waiting until their number has grown fourfold keeps it cheap.
func (r *Recorder) addUpIfDue() {
	if r.times == nil && len(r.stacks) >= max(fewestToAddUp, 4*r.addedUp) {
		r.addUp()
	}
}

func (r *Recorder) addUp() {
	r.addSquares()
	for i := range r.columns {
		r.columns[i].spellOut(len(r.stacks))
	}
	var keys intern.Set[addUpKey]
	kept := 0
	for from := range r.stacks {
		id, isNew := keys.Add(r.key(from))
		if isNew {
			r.move(from, kept)
			kept++
		} else {
			r.addValues(from, int(id)-1)
		}
	}
	r.builder.sampleBytes -= int64(len(r.stacks)-kept) * r.bytesPerSample()
	r.stacks, r.addedUp = r.stacks[:kept], kept
	if r.labels != nil {
		r.labels = r.labels[:kept]
	}
	for i := range r.columns {
		r.columns[i].values = r.columns[i].values[:kept]
	}
}

func (r *Recorder) key(sample int) addUpKey {
	key := addUpKey{stack: r.stacks[sample]}
	if r.labels != nil {
		key.labels = r.labels[sample]
	}
	for i := range r.columns {
		if r.columns[i].values[sample] < 0 {
			key.negative |= 1 << (i % 64)
		}
	}
	return key
}

func (r *Recorder) move(from, to int) {
	r.stacks[to] = r.stacks[from]
	if r.labels != nil {
		r.labels[to] = r.labels[from]
	}
	for i := range r.columns {
		r.columns[i].values[to] = r.columns[i].values[from]
	}
}

func (r *Recorder) addValues(from, to int) {
	for i := range r.columns {
		column := &r.columns[i]
		sum, fits := add(column.values[to], column.values[from])
		if !fits {
			r.overflow(column)
		}
		column.values[to] = sum
	}
}

// addSquares notes the samples that have not been added up yet. Their own weights give the sampling variance.
func (r *Recorder) addSquares() {
	for i := range r.columns {
		column := &r.columns[i]
		for sample := r.addedUp; sample < len(r.stacks); sample++ {
			value := float64(column.at(sample))
			column.squares += value * value
		}
	}
}
