package widgets

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flamebook/model/paint"
	"flamebook/model/query"
)

// Findings lists each finding as a sentence with a small chart, and then what was checked.
type Findings struct {
	picture
	OnTap func(index int)

	report *query.Findings // nil while they are looked for
	// current and hovered are indexes of findings, or -1.
	current, hovered int

	// cards are laid out for laidWidth, or are nil.
	cards             []card
	laidWidth, length float64
	scrolled          float64
	onThumb           bool
}

// A card is a finding, or a paragraph of other text.
type card struct {
	finding     int // -1 for other text
	lines       [][]phrase
	top, height float64
	ruled       bool
}

// A phrase is a piece of a line in one tone.
type phrase struct {
	text string
	tone query.Tone
}

const (
	cardPadding = 7
	cardIndent  = 10
)

// NewFindings returns an empty list.
func NewFindings() *Findings {
	f := &Findings{current: -1, hovered: -1}
	f.init(f, fyne.NewSize(200, 60), f.paint)
	return f
}

// Set shows a report with one finding marked, or with -1, none.
func (f *Findings) Set(report *query.Findings, current int) {
	if report == f.report && current == f.current {
		return
	}
	if report != f.report {
		f.cards, f.hovered = nil, -1
	}
	isChosenAnew := current != f.current || f.report == nil
	f.report, f.current = report, current
	for _, c := range f.layout() {
		if c.finding == current && current >= 0 && isChosenAnew {
			f.scrolled = min(c.top, max(f.scrolled, c.top+c.height-f.height()))
		}
	}
	f.scrolled = max(0, min(f.scrolled, f.length-f.height())) // a newer report of a recording leaves the list where it is
	f.redraw()
}

func (f *Findings) layout() []card {
	if f.cards != nil && f.laidWidth == f.width() {
		return f.cards
	}
	f.cards, f.laidWidth, f.length = nil, f.width(), 0
	room := f.width() - cardIndent - scrollbarWidth
	add := func(c card, padding, least float64) {
		c.top, c.height = f.length, max(least, float64(len(c.lines))*textLine)+2*padding
		f.cards, f.length = append(f.cards, c), f.length+c.height
	}
	say := func(text string, tone query.Tone, ruled bool) {
		add(card{finding: -1, lines: f.wrap([]phrase{{text, tone}}, room), ruled: ruled}, cardPadding/2+1, 0)
	}
	switch {
	case f.report == nil:
		say("Looking for what is odd, what changed, and when…", query.Faint, false)
		return f.cards
	case len(f.report.Findings) == 0:
		say("No findings.", query.Plain, false)
	}
	for i, finding := range f.report.Findings {
		width := room - f.chartWidth() - margin
		continues := i > 0 && finding.Story != "" && finding.Story == f.report.Findings[i-1].Story
		add(card{finding: i, lines: f.wrap(f.phrases(finding, width), width), ruled: !continues}, cardPadding, smallChartHeight)
	}
	say("Checked", query.Strong, true)
	for _, text := range f.report.Checked {
		say(text, query.Faint, false)
	}
	return f.cards
}

func (f *Findings) chartWidth() float64 { return min(170, max(90, 0.3*f.width())) }

// phrases sets the function in bold, and shortens its name to one line.
func (f *Findings) phrases(finding query.Finding, width float64) []phrase {
	before, after, found := strings.Cut(finding.Text, finding.Function)
	if !found || finding.Function == "" {
		return []phrase{{finding.Text, query.Plain}}
	}
	return []phrase{{before, query.Plain}, {f.FitName(finding.Function, width-margin, true), query.Strong}, {after, query.Plain}}
}

// wrap breaks lines at spaces, but not between a number and its unit.
func (f *Findings) wrap(phrases []phrase, width float64) [][]phrase {
	lines, used := [][]phrase{nil}, 0.0
	for _, p := range phrases {
		bold := p.tone == query.Strong
		for _, word := range wordsOf(p.text) {
			if needed := f.Width(strings.TrimRight(word, " "), bold); needed > width {
				word = f.FitEnd(word, width, bold)
			}
			startsWord := len(word) > 0 && !strings.ContainsRune(" ,.;", rune(word[0]))
			if used > 0 && startsWord && used+f.Width(strings.TrimRight(word, " "), bold) > width {
				lines, used = append(lines, nil), 0
			}
			lines[len(lines)-1], used = append(lines[len(lines)-1], phrase{word, p.tone}), used+f.Width(word, bold)
		}
	}
	return lines
}

var units = strings.Fields("% s ms µs ns B KiB MiB GiB TiB times")

// wordsOf leaves each word the space after it.
func wordsOf(text string) (words []string) {
	for word := range strings.SplitAfterSeq(text, " ") {
		if len(words) > 0 && slices.Contains(units, strings.TrimRight(word, " ,.;)")) {
			words[len(words)-1] += word
		} else {
			words = append(words, word)
		}
	}
	return words
}

func (f *Findings) paint(all paint.Rect) {
	p, cards := f.palette, f.layout()
	f.scrolled = max(0, min(f.scrolled, f.length-all.Height))
	f.Fill(all, p.Background)
	for _, c := range cards {
		area := paint.Rect{Y: c.top - f.scrolled, Width: all.Width, Height: c.height}
		if area.Y < all.Height && area.Y+area.Height > 0 {
			f.paintCard(c, area)
		}
	}
	f.drawThumb(paint.Rect{X: all.Width - scrollbarWidth, Width: scrollbarWidth, Height: all.Height}, f.scrolled/f.length, (f.scrolled+all.Height)/f.length)
}

func (f *Findings) paintCard(c card, area paint.Rect) {
	p := f.palette
	switch {
	case c.finding < 0:
	case c.finding == f.current:
		f.Fill(area, paint.Mix(p.Background, p.Accent, 0.12))
		f.Fill(paint.Rect{Y: area.Y, Width: 3, Height: area.Height}, p.Accent)
	case c.finding == f.hovered:
		f.Fill(area, paint.Mix(p.Background, p.Line, 0.4))
	}
	if c.ruled {
		f.Fill(paint.Rect{Y: area.Y, Width: area.Width, Height: 1}, p.Line)
	}
	y := area.Y + (area.Height-float64(len(c.lines))*textLine)/2
	for _, line := range c.lines {
		x := float64(cardIndent)
		for _, piece := range line {
			ink := inkOf(piece.tone, p)
			f.Text(paint.Rect{X: x, Y: y, Width: area.Width - x, Height: textLine}, piece.text, ink)
			x += f.Width(piece.text, ink.Bold)
		}
		y += textLine
	}
	if c.finding >= 0 {
		room := paint.Rect{X: area.Width - scrollbarWidth - f.chartWidth(), Y: area.Y + (area.Height-smallChartHeight)/2, Width: f.chartWidth(), Height: smallChartHeight}
		f.paintSmallChart(f.report.Findings[c.finding].Chart, room)
	}
}

func (f *Findings) findingAt(at fyne.Position) int {
	x, y := point(at)
	for _, c := range f.layout() {
		if y+f.scrolled >= c.top && y+f.scrolled < c.top+c.height && x < f.width()-scrollbarWidth {
			return c.finding
		}
	}
	return -1
}

func (f *Findings) hover(index int) {
	if index != f.hovered {
		f.hovered = index
		f.redraw()
	}
}

// MouseIn implements desktop.Hoverable.
func (f *Findings) MouseIn(e *desktop.MouseEvent) { f.MouseMoved(e) }

// MouseMoved implements desktop.Hoverable.
func (f *Findings) MouseMoved(e *desktop.MouseEvent) { f.hover(f.findingAt(e.Position)) }

// MouseOut implements desktop.Hoverable.
func (f *Findings) MouseOut() { f.hover(-1) }

// Cursor implements desktop.Cursorable.
func (f *Findings) Cursor() desktop.Cursor {
	if f.hovered >= 0 {
		return desktop.PointerCursor
	}
	return desktop.DefaultCursor
}

// MouseDown implements desktop.Mouseable.
func (f *Findings) MouseDown(e *desktop.MouseEvent) {
	f.onThumb = float64(e.Position.X) >= f.width()-scrollbarWidth
	f.Dragged(&fyne.DragEvent{PointEvent: e.PointEvent})
}

// MouseUp implements desktop.Mouseable.
func (f *Findings) MouseUp(*desktop.MouseEvent) {}

// Tapped implements fyne.Tappable.
func (f *Findings) Tapped(e *fyne.PointEvent) {
	if index := f.findingAt(e.Position); index >= 0 {
		f.OnTap(index)
	}
}

// Scrolled implements fyne.Scrollable.
func (f *Findings) Scrolled(e *fyne.ScrollEvent) {
	f.scrolled -= 2 * float64(e.Scrolled.DY)
	f.redraw()
}

// Dragged moves the scrollbar's thumb.
func (f *Findings) Dragged(e *fyne.DragEvent) {
	if f.onThumb && f.length > f.height() {
		f.scrolled = thumbPlace(float64(e.Position.Y), 0, f.height()/f.length, f.height()) * (f.length - f.height())
		f.redraw()
	}
}

// DragEnd implements fyne.Draggable.
func (f *Findings) DragEnd() {}
