package widgets

import (
	"image/color"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/paint"
	"flamebook/model/query"
)

const smallChartHeight = 58

// paintSmallChart has the highest value above the plot, and the two ends of the other axis below it.
func (p *picture) paintSmallChart(chart query.FindingChart, area paint.Rect) {
	const label = textLine - 2
	plot := paint.Rect{X: area.X, Y: area.Y + label, Width: area.Width, Height: area.Height - 2*label - 1}
	var highest float64
	for _, bar := range chart.Bars {
		highest = max(highest, bar.Value)
	}
	for _, line := range chart.Lines {
		for _, value := range line.Values {
			highest = max(highest, value)
		}
	}
	heightOf := func(value float64) float64 { return plot.Height * max(0, flame.Share(value, highest)) }
	colors := map[bool]color.RGBA{false: paint.Mix(p.palette.Faint, p.palette.Background, 0.45), true: p.palette.Accent}

	p.Fill(paint.Rect{X: plot.X, Y: plot.Y, Width: plot.Width, Height: 1}, paint.Mix(p.palette.Line, p.palette.Background, 0.3))
	p.Fill(paint.Rect{X: plot.X, Y: plot.Y + plot.Height, Width: plot.Width, Height: 1}, p.palette.Line)
	for i, bar := range chart.Bars {
		pitch, height := plot.Width/float64(len(chart.Bars)), max(1, heightOf(bar.Value))
		p.Fill(paint.Rect{X: plot.X + float64(i)*pitch, Y: plot.Y + plot.Height - height, Width: max(1, pitch-1), Height: height}, colors[bar.Marked])
	}
	if chart.Moment > 0 {
		p.Fill(paint.Rect{X: plot.X + chart.Moment*plot.Width, Y: plot.Y, Width: 1, Height: plot.Height}, p.palette.More)
	}
	for _, line := range chart.Lines {
		spots := make([]spot, len(line.Values))
		for i, value := range line.Values {
			spots[i] = spot{plot.X + line.Places[i]*plot.Width, plot.Y + plot.Height - heightOf(value)}
		}
		p.stroke(plot, 1.3, colors[line.Marked], spots)
	}

	ink := paint.Ink{Color: p.palette.Faint}
	p.Text(paint.Rect{X: area.X, Y: area.Y, Width: area.Width, Height: label}, model.HumanFloat(highest, chart.Unit), ink)
	below := paint.Rect{X: area.X, Y: area.Y + area.Height - label, Width: area.Width, Height: label}
	left := p.FitEnd(chart.Left, area.Width-min(area.Width/2, p.Width(chart.Right, false))-margin, false)
	p.Text(below, left, ink)
	ink.Right = true
	p.Text(below, p.FitName(chart.Right, area.Width-p.Width(left, false)-margin, false), ink)
}
