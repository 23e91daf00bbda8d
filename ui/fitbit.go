package ui

import (
	"slices"
	"strings"

	"flamebook/importers"
	"flamebook/model"
)

// fitbitActions choose the app and the device that name the functions of a watch's snapshots. There are none without such a snapshot.
func fitbitActions(ws *workspace) []action {
	entries := ws.screen().Collection.Entries
	at := slices.IndexFunc(entries, func(e *model.Entry) bool { return e.Value(model.FormatColumn) == model.TextValue("jerryscript") })
	if at < 0 {
		return nil
	}
	var devices []action
	for device := range strings.FieldsSeq(entries[at].Value("devices").String()) {
		isUsed := entries[at].Value("device") == model.TextValue(device)
		devices = append(devices, choice(clipped(device, longestItem), isUsed, reloadWith(func(o *importers.Options) { o.Device = device })))
	}
	return []action{separator, {title: "Choose the Fitbit App…", do: pickFitbitApp}, {title: "Fitbit Device", submenu: fixedList(devices)}}
}

// pickFitbitApp forgets the device, since the other app may have no build for it.
func pickFitbitApp(ws *workspace) {
	ws.dialogs.pickFile(lastFolder(ws.settings), unlessClosed(ws, func(path string) {
		reloadWith(func(o *importers.Options) { o.FBA, o.Device = path, "" })(ws)
	}))
}
