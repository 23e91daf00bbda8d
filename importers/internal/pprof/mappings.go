package pprof

import (
	"flamebook/importers/internal/shared/symbols"
	"flamebook/model"
)

type mapping struct {
	model.Mapping
	binary   symbols.Module
	isBinary bool
	// fingerprint is that of what tells its module from others.
	fingerprint fingerprint
}

func (d *decoder) readMappings(entry *model.Draft) {
	d.mappingIDs.reset("mapping", len(d.messages[mappingField]))
	d.mappings = d.mappings[:0]
	for i, at := range d.messages[mappingField] {
		var id uint64
		var mapping mapping
		var buildID string
		fields := d.message(at)
		for fields.Next() {
			switch fields.Number {
			case 1:
				id = fields.Uint()
			case 2:
				mapping.Start = fields.Uint()
			case 3:
				mapping.Limit = fields.Uint()
			case 4:
				mapping.Offset = fields.Uint()
			case 5:
				mapping.File = d.string(fields.Int())
			case 6:
				buildID = d.string(fields.Int())
			case 7:
				mapping.HasFunctions = fields.Bool()
			case 8:
				mapping.HasFilenames = fields.Bool()
			case 9:
				mapping.HasLineNumbers = fields.Bool()
			case 10:
				mapping.HasInlineFrames = fields.Bool()
			}
		}
		mapping.Module = d.builder.Module(mapping.File, buildID)
		mapping.binary, mapping.isBinary = binaryOf(mapping.File, buildID, mapping.Start, mapping.Limit, mapping.Offset)
		mapping.fingerprint = fingerprint{}.then(fingerprintOf([]byte(mapping.File)))
		if buildID != "" {
			mapping.fingerprint = fingerprintOf([]byte(buildID))
		}
		d.fail(fields.Err())
		d.fail(d.mappingIDs.put(id, i))
		d.mappings = append(d.mappings, mapping)
		entry.Origin.Mappings = append(entry.Origin.Mappings, mapping.Mapping)
	}
}
