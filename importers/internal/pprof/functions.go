package pprof

import (
	"bytes"
	"cmp"

	"flamebook/importers/internal/shared/symbols"
	"flamebook/importers/internal/shared/wire"
	"flamebook/model"
)

// The fields of the Function message.
const (
	functionIDField = iota + 1
	nameField
	systemNameField
	fileField
	startLineField
)

// function is interned only when a stack needs it that the collection does not have yet.
type function struct {
	fingerprint fingerprint
	symbol      model.SymbolID // 0 until it is interned
}

func (d *decoder) readFunctions() {
	messages := d.messages[functionField]
	d.functionIDs.reset("function", len(messages))
	d.functions = resized(d.functions, len(messages))
	var fields wire.Numbers
	for i, at := range messages {
		d.fail(fields.Read(d.data[at.start:at.end], startLineField))
		d.fail(d.functionIDs.put(fields[functionIDField], i))
		sum := fingerprint{x: fields[startLineField]}
		for _, index := range fields[nameField : fileField+1] {
			sum = sum.then(d.textFingerprint(int64(index)))
		}
		d.functions[i].fingerprint = sum
	}
}

// symbol interns the function at a position.
func (d *decoder) symbol(position int) model.SymbolID {
	f, at := &d.functions[position], d.messages[functionField][position]
	if f.symbol != 0 {
		return f.symbol
	}
	var fields wire.Numbers
	d.fail(fields.Read(d.data[at.start:at.end], startLineField))
	name, systemName := int64(fields[nameField]), int64(fields[systemNameField])
	symbol := model.Symbol{
		StartLine: int64(fields[startLineField]), File: d.text(int64(fields[fileField])),
		Name: d.text(name), Qualifier: d.qualifier(name, systemName),
	}
	if symbol.Qualifier == 0 {
		symbol.SystemName = d.text(systemName)
	}
	if symbol.Name == 0 || symbol.SystemName == 0 || symbol.Name == symbol.SystemName {
		d.demangle(&symbol, cmp.Or(name, systemName))
	}
	f.symbol = d.builder.Symbol(symbol)
	return f.symbol
}

// demangle names a function that the profiler left for the pprof tool to demangle, or to shorten.
func (d *decoder) demangle(symbol *model.Symbol, name int64) {
	symbol.Name = cmp.Or(symbol.Name, symbol.SystemName)
	raw := d.bytes(name)
	// Go's names have no parameters, and other languages' lack the colons.
	if !bytes.HasPrefix(raw, []byte("_")) && !bytes.Contains(raw, []byte("::")) {
		return
	}
	if readable := symbols.Name(string(raw)); readable != string(raw) {
		symbol.Name, symbol.SystemName = d.builder.Text(readable), symbol.Name
		if bytes.Contains(raw, []byte("::")) {
			d.builder.Renamed(string(raw), "", d.builder.Frame(model.Frame{Symbol: d.builder.Symbol(*symbol)}))
		}
	}
}

// qualifier reads what our own export puts in the system name.
func (d *decoder) qualifier(name, systemName int64) model.TextID {
	if systemName == name {
		return 0
	}
	rest, named := bytes.CutPrefix(d.bytes(systemName), d.bytes(name))
	if qualifier, marked := bytes.CutPrefix(rest, []byte(model.QualifierMark)); named && marked {
		return d.builder.Bytes(qualifier)
	}
	return 0
}
