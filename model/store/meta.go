package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"flamebook/model"
)

// MetaName is the file that describes a report and marks it as complete.
const MetaName = "meta.json"

// MetaType is the __type of that file.
const MetaType = "gtReportMetadata"

// version is that of the stores written here.
const version = 1

// Meta is what a meta.json says. Any of it may be missing.
type Meta struct {
	Type, Class, Alias string
	// UID is shared by all copies of a report, and StorageID names one storing of it.
	UID, StorageID string
	StoredAt       time.Time
	Machine        string
	// Image has the versions of a Smalltalk image, by their keys.
	Image map[string]string
	Files []File

	// Label and Cells describe the entry of a profile. Part tells it from the others
	// that were saved from one report.
	Label, Part string
	Cells       []model.Cell
	// Partial is set if the entry was read only in part before it was stored.
	Partial bool
}

// File is a data file, with its size on disk. That is -1 if it was not recorded.
type File struct {
	Name string
	Size int64
}

type metaJSON struct {
	Schema    string            `json:"__schema"`
	JSONType  string            `json:"__type"`
	Version   float64           `json:"formatVersion"`
	Type      string            `json:"reportType"`
	Class     string            `json:"reportClassName"`
	Alias     string            `json:"reportAlias"`
	UID       wrapped           `json:"reportUid"`
	StorageID string            `json:"storageId"`
	StoredAt  wrapped           `json:"storedAt"`
	Machine   string            `json:"machineName"`
	Image     map[string]string `json:"imageData,omitempty"`
	Files     []fileJSON        `json:"files"`
	Entry     entryJSON         `json:"flamebookEntry,omitzero"`
}

// wrapped is a uuid or a time.
type wrapped struct {
	JSONType string `json:"__type"`
	UUID     string `json:"uuid,omitempty"`
	Time     string `json:"dateAndTimeString,omitempty"`
}

type fileJSON struct {
	JSONType string `json:"__type"`
	Name     string `json:"name"`
	Size     *int64 `json:"numberOfBytes"`
}

type entryJSON struct {
	Label   string       `json:"label,omitempty"`
	Part    string       `json:"part,omitempty"`
	Partial bool         `json:"partial,omitempty"`
	Columns []columnJSON `json:"columns,omitempty"`
}

type columnJSON struct {
	Name   string `json:"name"`
	Text   string `json:"text,omitempty"`
	Time   string `json:"time,omitempty"`
	Number string `json:"number,omitempty"`
	Unit   string `json:"unit,omitempty"`
}

// ParseMeta reads a meta.json. It returns nil for one that does not describe a report, and
// warnings for what it had to pass over.
func ParseMeta(data []byte) (meta *Meta, warnings []string, err error) {
	var in metaJSON
	err = json.Unmarshal(data, &in)
	if misfit, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		warnings, err = append(warnings, fmt.Sprintf("%s: %s was not understood", MetaName, misfit.Field)), nil
	}
	if err != nil || in.JSONType != MetaType {
		return nil, nil, err
	}
	if in.Version > version {
		warnings = append(warnings, fmt.Sprintf("stored in format version %g, and read as version %d", in.Version, version))
	}
	meta = &Meta{
		Type: in.Type, Class: in.Class, Alias: in.Alias, UID: strings.ToLower(in.UID.UUID), StorageID: in.StorageID,
		Machine: in.Machine, Image: in.Image, Label: in.Entry.Label, Part: in.Entry.Part, Partial: in.Entry.Partial,
	}
	meta.StoredAt, err = time.Parse(time.RFC3339Nano, in.StoredAt.Time)
	if err != nil && in.StoredAt.Time != "" {
		warnings = append(warnings, MetaName+": storedAt was not understood")
	}
	for _, file := range in.Files {
		size := int64(-1)
		if file.Size != nil {
			size = *file.Size
		}
		meta.Files = append(meta.Files, File{file.Name, size})
	}
	for _, column := range in.Entry.Columns {
		if value, err := column.value(); err != nil || column.Name == "" {
			warnings = append(warnings, fmt.Sprintf("%s: the column %q was not understood", MetaName, column.Name))
		} else {
			meta.Cells = append(meta.Cells, model.Cell{Column: column.Name, Value: value})
		}
	}
	return meta, warnings, nil
}

func (c columnJSON) value() (model.Value, error) {
	switch {
	case c.Time != "":
		moment, err := time.Parse(time.RFC3339Nano, c.Time)
		return model.TimeValue(moment), err
	case c.Number != "":
		amount, _, err := model.ParseAmount(c.Number)
		return model.NumberValue(amount, c.Unit), err
	}
	return model.TextValue(c.Text), nil
}

// Encode writes a meta.json.
func (m *Meta) Encode() ([]byte, error) {
	out := metaJSON{
		Schema: "4.1", JSONType: MetaType, Version: version, Type: m.Type, Class: m.Class, Alias: m.Alias,
		UID: wrapped{JSONType: "uuid", UUID: m.UID}, StorageID: m.StorageID, Machine: m.Machine, Image: m.Image,
		StoredAt: wrapped{JSONType: "dateAndTime", Time: m.StoredAt.UTC().Format("2006-01-02T15:04:05.999999999-07:00")},
		Entry:    entryJSON{Label: m.Label, Part: m.Part, Partial: m.Partial},
	}
	for _, file := range m.Files {
		out.Files = append(out.Files, fileJSON{"gtReportFileDescription", file.Name, &file.Size})
	}
	for _, cell := range m.Cells {
		column := columnJSON{Name: cell.Column, Unit: cell.Value.Unit()}
		switch text := cell.Value.String(); cell.Value.Kind() {
		case model.Time:
			column.Time = text
		case model.Number:
			column.Number = text
		default:
			column.Text = text
		}
		out.Entry.Columns = append(out.Entry.Columns, column)
	}
	data, err := json.MarshalIndent(out, "", "\t")
	return append(data, '\n'), err
}
