package export

import (
	"errors"

	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
)

// inTimeOrder returns what a flame chart is made from, or nil where the merged stacks are to be written.
func (j *job) inTimeOrder() (*paint.ChartSubject, error) {
	if j.State.View != view.TimeOrder {
		return nil, nil
	}
	subject, caveats, err := j.ChartSubject()
	if errors.Is(err, query.ErrNoTimeOrder) {
		j.notef("%v, so the stacks are merged", err)
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	for _, caveat := range caveats {
		j.notef("%s", caveat)
	}
	if len(subject.Lanes) == 0 {
		j.notef("no samples are left, so the file holds none")
	}
	return &subject, nil
}

func (j *job) flameChart(subject paint.ChartSubject, port paint.Viewport) picture {
	chart := paint.LayChart(subject, port)
	if chart.Cut {
		j.notef("the picture ends after %d rows; --where or --each gives fewer threads to each", int(chart.Height/paint.RowHeight))
	}
	return picture{
		Viewport: chart.Viewport, title: chart.Title,
		draw: func(painter *paint.Painter, pen paint.Pen) { painter.DrawChart(pen, chart, j.palette()) },
		boxes: func(yield func(paint.Rect, paint.Description) bool) {
			for i := range chart.Boxes {
				area, _ := chart.Area(&chart.Boxes[i])
				if !yield(area, chart.Describe(&chart.Boxes[i])) {
					return
				}
			}
		},
	}
}
