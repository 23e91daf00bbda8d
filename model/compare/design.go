package compare

import "flamebook/model"

// An Observation is the entries that count as one in a test: a run, or a row.
type Observation struct {
	Entries []*model.Entry
	// Series, unless 0, is the same for observations that can hold the very same samples, as heap
	// profiles of one process do. Their sampling errors do not average out.
	Series int
}

// A Stratum is observations that are alike but for their side, such as those of one host. Neither side is empty.
type Stratum struct{ Base, New []Observation }

// A Design says what is compared with what. Without pairing there is one stratum.
type Design struct {
	Strata []Stratum
	// Shares compares each observation's shares, and not its values.
	Shares bool
	// AssumeExact takes each change at face value, and makes no test.
	AssumeExact bool
	// Scale, unless 0, multiplies the new side, so that a change of load can be taken out.
	Scale float64
}

// Testable reports whether there are enough observations to tell change from noise.
func (d Design) Testable() bool {
	base, shown := d.Counts()
	return min(base, shown) >= FewestRows
}

// Counts returns how many observations each side has.
func (d Design) Counts() (base, shown int) {
	for _, stratum := range d.Strata {
		base += len(stratum.Base)
		shown += len(stratum.New)
	}
	return base, shown
}

func (d Design) entries() (base, shown []*model.Entry) {
	for _, stratum := range d.Strata {
		for _, o := range stratum.Base {
			base = append(base, o.Entries...)
		}
		for _, o := range stratum.New {
			shown = append(shown, o.Entries...)
		}
	}
	return base, shown
}
