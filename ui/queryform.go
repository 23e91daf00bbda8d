package ui

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"flamebook/importers/live"
	"flamebook/model/export"
	"flamebook/model/query"
	"flamebook/ui/internal/widgets"
)

// queryForm asks for a server. Once connected, it offers what that has, and counts the rows after each change.
type queryForm struct {
	ws  *workspace
	box *dialog.CustomDialog

	server, service, types, from, until, by, step, selector *widgets.Field
	// choices are hidden until the server has answered.
	choices *fyne.Container
	status  *widget.Label
	submit  *widget.Button
	// firstChoice gets the keyboard when the choices appear.
	firstChoice *widgets.Field

	// cumulative is passed on from the query that the form began with.
	cumulative string
	// wantsLabel asks for one more in by, once the labels are known.
	wantsLabel bool
	// connected is cleared by a change of the server, so that a half-typed one is never asked.
	connected bool
	services  []live.Service
	labels    []string
	// servicesOf and labelsOf are the queries that those two answer.
	servicesOf, labelsOf string
	// counted is the query to open, or nil while its rows are not known.
	counted *live.Query
	cancel  context.CancelFunc
}

func newQueryForm(ws *workspace, title string) *queryForm {
	f := &queryForm{ws: ws, status: prose(""), cancel: func() {}}
	fields := ws.dialogs.newForm(title, "")
	fields.submit = f.proceed
	field := func(example string) *widgets.Field {
		field := fields.newField("", example)
		field.OnChanged = func(string) { f.update(500 * time.Millisecond) }
		return field
	}
	f.server, f.service, f.types, f.selector = field("http://localhost:4040"), field("all"), field("cpu"), field(`such as region="eu"`)
	f.from, f.until, f.by, f.step = field("now-1h"), field("now"), field("no label"), field("the whole range")
	f.firstChoice = f.service
	f.server.OnChanged = func(string) {
		f.connected, f.services, f.servicesOf = false, nil, ""
		f.choices.Hide()
		f.update(0)
	}
	fixed := func(values ...string) func() []string { return func() []string { return values } }
	f.choices = container.NewVBox(
		formRow("Service", f.offering(f.service, f.serviceNames), "Type", f.offeringSeveral(f.types, f.typeNames)),
		formRow("From", f.offering(f.from, fixed("now-15m", "now-1h", "now-6h", "now-1d", "now-6d")), "Until", f.until),
		formRow("A row per", f.offeringSeveral(f.by, func() []string { return f.labels }), "and per", f.offering(f.step, fixed("", "1m", "10m", "1h", "1d"))),
		labelled("Only", f.selector))
	f.choices.Hide()
	f.submit = &widget.Button{OnTapped: f.proceed, Importance: widget.HighImportance}
	f.box = dialog.NewCustomWithoutButtons(title, container.NewVBox(labelled("Server", f.server), f.choices, f.status), ws.dialogs.parent)
	f.box.SetButtons([]fyne.CanvasObject{widget.NewButton("Cancel", f.box.Hide), f.submit})
	f.box.SetOnClosed(func() { f.cancel() })
	return f
}

func labelled(name string, field fyne.CanvasObject) fyne.CanvasObject {
	label := &widget.Label{Text: name, Alignment: fyne.TextAlignTrailing, TextStyle: fyne.TextStyle{Bold: true}}
	return container.NewBorder(nil, nil, container.NewGridWrap(fyne.NewSize(84, label.MinSize().Height), label), nil, field)
}

func formRow(leftName string, left fyne.CanvasObject, rightName string, right fyne.CanvasObject) fyne.CanvasObject {
	return container.NewGridWithColumns(2, labelled(leftName, left), labelled(rightName, right))
}

// offering gives a field a menu of values. The empty one is named by the field's placeholder.
func (f *queryForm) offering(field *widgets.Field, values func() []string) fyne.CanvasObject {
	return f.withMenu(field, values, func(value string) (bool, string) { return field.Text == value, value })
}

// offeringSeveral is offering for a list, to which the menu adds or from which it takes.
func (f *queryForm) offeringSeveral(field *widgets.Field, values func() []string) fyne.CanvasObject {
	return f.withMenu(field, values, func(value string) (bool, string) {
		list := words(field.Text)
		if at := slices.Index(list, value); at >= 0 {
			return true, strings.Join(slices.Delete(list, at, at+1), ", ")
		}
		return false, strings.Join(append(list, value), ", ")
	})
}

func (f *queryForm) withMenu(field *widgets.Field, values func() []string, choose func(value string) (ticked bool, text string)) fyne.CanvasObject {
	const mostItems = 200 // the rest can be typed
	return container.NewBorder(nil, nil, nil, widgets.NewDropdown(f.ws.dialogs, "", func() (items []*fyne.MenuItem) {
		all := values()
		for _, value := range all[:min(len(all), mostItems)] {
			ticked, text := choose(value)
			items = append(items, &fyne.MenuItem{Label: clipped(cmp.Or(value, field.PlaceHolder), longestItem), Checked: ticked, Action: func() {
				field.SetSilently(text)
				f.update(0)
			}})
		}
		return items
	}), field)
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

func (f *queryForm) serviceNames() (names []string) {
	for _, service := range f.services {
		names = append(names, service.Name)
	}
	return names
}

// typeNames are those of the chosen service, or without one, of all.
func (f *queryForm) typeNames() (names []string) {
	chosen := f.query().Service
	for _, service := range f.services {
		for _, name := range service.Types {
			if (chosen == "" || chosen == service.Name) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (f *queryForm) show(q live.Query) {
	for field, text := range map[*widgets.Field]string{
		f.server: q.Server, f.service: q.Service, f.types: strings.Join(q.Types, ", "), f.from: q.From, f.until: q.Until,
		f.by: strings.Join(q.By, ", "), f.step: q.Step, f.selector: q.Selector,
	} {
		field.SetSilently(text)
	}
	f.cumulative, f.wantsLabel = q.Cumulative, f.wantsLabel || q.Service == "" && len(q.Types) == 0
	f.ws.dialogs.show(f.box, queryDialogWidth)
	f.server.FocusAndSelect(f.ws.canvas)
	f.update(0)
}

func (f *queryForm) query() live.Query {
	text := func(field *widgets.Field) string { return strings.TrimSpace(field.Text) }
	return live.Query{
		Server: live.ServerURL(text(f.server)), Service: text(f.service), Types: words(f.types.Text), From: text(f.from), Until: text(f.until),
		By: words(f.by.Text), Step: text(f.step), Selector: text(f.selector), Cumulative: f.cumulative,
	}
}

// proceed is what Enter and the main button do.
func (f *queryForm) proceed() {
	if f.counted == nil {
		f.connect()
		return
	}
	f.box.Hide()
	openQuery(f.ws, *f.counted)
}

func (f *queryForm) connect() {
	f.connected = true
	f.update(0)
}

// say shows a status, and the step that can be taken next.
func (f *queryForm) say(text string, importance widget.Importance) {
	f.status.Importance = importance
	f.status.SetText(text)
	f.submit.Enable()
	switch {
	case !f.choices.Visible():
		f.submit.SetText("Connect")
	case f.counted != nil:
		f.submit.SetText("Open")
	case importance == widget.WarningImportance:
		f.submit.SetText("Try Again")
	default: // the rows are being counted
		f.submit.SetText("Open")
		f.submit.Disable()
	}
	f.box.Resize(fyne.NewSize(queryDialogWidth, f.box.MinSize().Height))
}

// update asks for the first thing that is not known: the services, the labels, or the number of rows.
func (f *queryForm) update(pause time.Duration) {
	f.cancel()
	f.counted = nil
	q := f.query()
	ofServices := live.Query{Server: q.Server, From: q.From, Until: q.Until}
	ofLabels := live.Query{Server: q.Server, From: q.From, Until: q.Until, Service: q.Service}
	switch {
	case !f.connected:
		f.say("For a server that wants credentials, set PROFILECLI_URL to it, and PROFILECLI_TOKEN or PROFILECLI_USERNAME and PROFILECLI_PASSWORD.", widget.MediumImportance)
	case f.servicesOf != ofServices.String():
		f.ask("Connecting…", pause, func(ctx context.Context) (func(), error) {
			services, err := live.Services(ctx, ofServices)
			return func() { f.gotServices(ofServices, services) }, err
		})
	case f.labelsOf != ofLabels.String():
		f.ask("Counting the rows…", pause, func(ctx context.Context) (func(), error) {
			labels, err := live.Labels(ctx, ofLabels)
			return func() { f.gotLabels(ofLabels, labels) }, err
		})
	default:
		f.ask("Counting the rows…", pause, func(ctx context.Context) (func(), error) {
			count, err := live.CountRows(ctx, q)
			return func() { f.gotRows(count) }, err
		})
	}
}

// ask runs a request after a pause for more typing. Its answer is void if the form has changed or closed meanwhile.
func (f *queryForm) ask(status string, pause time.Duration, request func(context.Context) (use func(), err error)) {
	ctx, cancel := context.WithCancel(context.Background())
	f.cancel = cancel
	f.say(status, widget.MediumImportance)
	time.AfterFunc(pause, func() {
		use, err := request(ctx)
		f.ws.dialogs.post(func() {
			switch {
			case ctx.Err() != nil:
			case err != nil:
				f.say(widgets.Sentence(export.OneLine(err.Error())), widget.WarningImportance)
			default:
				use()
			}
		})
	})
}

func (f *queryForm) gotServices(asked live.Query, services []live.Service) {
	isFirst := len(f.services) == 0
	f.services, f.servicesOf = services, asked.String()
	if isFirst && len(services) > 0 && !slices.Contains(f.serviceNames(), f.query().Service) && f.selector.Text == "" {
		f.service.SetSilently(services[0].Name)
	}
	if !f.choices.Visible() {
		f.choices.Show()
		f.ws.canvas.Focus(f.firstChoice)
	}
	f.update(0)
}

// gotLabels drops the labels and types that the service does not have, as after a change of service.
func (f *queryForm) gotLabels(asked live.Query, labels []string) {
	previous, _ := live.ParseQuery(f.labelsOf) // there is none at first
	f.labels, f.labelsOf = labels, asked.String()
	q, types := f.query(), f.typeNames()
	if previous.Server != "" && previous.Service != asked.Service && len(types) > 0 {
		q.By = slices.DeleteFunc(q.By, func(name string) bool { return !slices.Contains(labels, name) })
		q.Types = slices.DeleteFunc(q.Types, func(name string) bool { return !slices.Contains(types, name) })
		f.by.SetSilently(strings.Join(q.By, ", "))
		f.types.SetSilently(strings.Join(q.Types, ", "))
	}
	if len(q.Types) == 0 && len(types) > 0 {
		f.types.SetSilently(types[0])
	}
	if f.wantsLabel && len(labels) > 0 {
		f.wantsLabel = false
		f.by.SetSilently(strings.Join(q.FinerLabels(labels), ", "))
	}
	f.update(0)
}

func (f *queryForm) gotRows(count live.RowCount) {
	lines := []string{"This makes " + query.Counted(count.Rows, "row", "rows") + "."}
	for _, warning := range count.Warnings {
		lines = append(lines, widgets.Sentence(export.OneLine(warning)))
	}
	if count.Query.Limit > 0 {
		lines = append(lines, "To see all, take fewer or coarser labels, and open rows up later.")
	}
	importance := widget.MediumImportance
	if len(lines) > 1 {
		importance = widget.WarningImportance
	}
	f.counted = &count.Query
	f.say(strings.Join(lines, "\n"), importance)
}
