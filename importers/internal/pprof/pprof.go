// Package pprof reads pprof profiles. It decodes the protobuf straight into the model,
// and leaves legacy forms and frame pruning to google/pprof.
package pprof

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/google/pprof/profile"

	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/wire"
	"flamebook/model"
	"flamebook/model/store"
)

// Format is the protobuf form.
var Format = member.Format{
	Name: "pprof", Sniff: sniff, Read: read,
	Report: &member.ReportType{Alias: store.ProfileAlias, Class: store.ProfileClass, Pattern: store.ProfileTypePrefix + "*", Extension: ".pb"},
}

// The fields of the Profile message.
const (
	sampleTypeField = iota + 1
	sampleField
	mappingField
	locationField
	functionField
	stringField
	dropFramesField
	keepFramesField
	timeField
	durationField
	periodTypeField
	periodField
	commentField
	defaultTypeField
	docURLField
)

// sniff has no magic number to go by, and the string table may lie past the head. It
// wants well-formed fields, and among them a sample type that only pprof would write.
func sniff(m *member.Member) bool {
	const enough = 64
	var types, others, texts int
	fields := wire.Read(m.Head)
	for fields.Next() && (types == 0 || others < enough) {
		switch fields.Number {
		case sampleTypeField, periodTypeField:
			if !isValueType(fields.Bytes()) {
				return false
			}
			types++
		case stringField:
			texts++
			if len(fields.Bytes()) > 0 && texts == 1 {
				return false
			}
			others++
		case sampleField, mappingField, locationField, functionField:
			fields.Bytes()
			others++
		}
	}
	if errors.Is(fields.Err(), wire.ErrCutShort) {
		// Text can pass for a field or two, but not for many.
		return others > 0 && (types > 0 || !m.Whole && m.TextHead() == nil) || types > 1 && m.TextHead() == nil
	}
	return fields.Err() == nil && (types > 0 && others > 0 || texts > 0)
}

func isValueType(data []byte) bool {
	fields := wire.Read(data)
	for fields.Next() {
		if fields.IsBytes() || fields.Number < 1 || fields.Number > 3 {
			return false
		}
	}
	return fields.Err() == nil
}

func read(m *member.Member, b *model.Builder) error {
	data, size, err := readCondensed(m)
	if err != nil {
		return err
	}
	err = decode(m, data, b, nil)
	if errors.Is(err, errCutShort) {
		return fmt.Errorf("%w after %d bytes", err, size)
	}
	if !errors.Is(err, errNeedsPruning) {
		return err
	}
	if err := checkParsable(data); err != nil {
		return err
	}
	parsed, err := profile.ParseUncompressed(data)
	if err == nil {
		err = parsed.CheckValid()
	}
	if err != nil {
		return fmt.Errorf("damaged profile: %w", err)
	}
	return decodeParsed(m, parsed, b)
}

// checkParsable makes sure of room for google/pprof, which keeps a pointer for everything.
func checkParsable(data []byte) error {
	const parsedSize = 48 // times that of the data
	return limit.CheckMemory(parsedSize * int64(len(data)))
}

// decodeParsed symbolizes and prunes as the pprof tool does, then goes through the one decoder.
func decodeParsed(m *member.Member, p *profile.Profile, b *model.Builder) error {
	symbolized := symbolize(p, m.Namer(b))
	if err := p.RemoveUninteresting(); err != nil {
		b.Warnf("no frames were dropped: %v", err)
	}
	p.DropFrames, p.KeepFrames = "", ""
	var encoded bytes.Buffer
	if err := p.WriteUncompressed(&encoded); err != nil {
		return err
	}
	return decode(m, encoded.Bytes(), b, symbolized)
}
