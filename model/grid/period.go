package grid

import (
	"time"

	"flamebook/model"
)

// addPeriods adds the hour and the day of each entry's time, in UTC. They can be grouped, filtered
// and paired by, and are not among a table's columns, where they would only repeat the time.
func (s *Sheet) addPeriods() {
	s.listed = len(s.columns)
	began := find(s.columns, model.TimeColumn)
	for _, period := range []struct {
		name   string
		length time.Duration
	}{{"hour", time.Hour}, {"day", 24 * time.Hour}} {
		if began == nil || s.taken(period.name) {
			continue
		}
		s.add(&Column{Name: period.name, guessed: true, value: func(r *Row) model.Value {
			if value := began.value(r); value.Kind() == model.Time {
				return model.TimeValue(value.Time().Truncate(period.length))
			}
			return model.Value{}
		}})
	}
}

// listedColumns returns those that a table has.
func (s *Sheet) listedColumns() []*Column { return s.columns[:s.listed:s.listed] }
