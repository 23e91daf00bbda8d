package symbols

import (
	"bytes"
	"debug/macho"
	"encoding/binary"
	"encoding/hex"
	"io"
	"strings"

	"github.com/klauspost/compress/zlib"

	"flamebook/importers/internal/shared/limit"
)

type machOImage struct {
	*macho.File
	limits limit.Limits
}

func isMachO(head []byte) bool {
	if len(head) < 8 {
		return false
	}
	magic := binary.LittleEndian.Uint32(head)
	return magic == macho.Magic32 || magic == macho.Magic64 || isUniversal(head)
}

// isUniversal tells such a file from a Java class, whose version stands in place of the number of architectures.
func isUniversal(head []byte) bool {
	const firstJavaVersion = 45
	return binary.BigEndian.Uint32(head) == macho.MagicFat && binary.BigEndian.Uint32(head[4:]) < firstJavaVersion
}

func openMachO(content *io.SectionReader, limits limit.Limits) (images []image, err error) {
	head := make([]byte, 8)
	if _, err := content.ReadAt(head, 0); err != nil {
		return nil, err
	}
	if !isUniversal(head) {
		file, err := macho.NewFile(content)
		return []image{machOImage{file, limits}}, err
	}
	universal, err := macho.NewFatFile(content)
	if err != nil {
		return nil, err
	}
	for _, architecture := range universal.Arches {
		images = append(images, machOImage{architecture.File, limits})
	}
	return images, nil
}

func (f machOImage) header() header {
	const uuidCommand, dSYMType, executeBit = 0x1b, 0xa, 4
	h := header{hasCode: f.Type != dSYMType, hasDWARF: f.find("debug_info") != nil}
	h.hasSymbols = f.Symtab != nil && (f.Dysymtab == nil || f.Dysymtab.Nlocalsym > 1) // strip leaves one
	for _, load := range f.Loads {
		if raw := load.Raw(); len(raw) >= 24 && f.ByteOrder.Uint32(raw) == uuidCommand {
			h.buildID = hex.EncodeToString(raw[8:24])
		}
		// A dSYM has the segment's address and size too, and the segment begins its file.
		if s, is := load.(*macho.Segment); is && s.Name == "__TEXT" {
			h.segments = append(h.segments, segment{address: s.Addr, size: s.Memsz, executable: s.Prot&executeBit != 0})
		}
	}
	return h
}

// functions end where the next begins, since the table has no sizes. In a stripped file that
// would give an exported function all the unnamed ones after it, but for the list of their starts.
func (f machOImage) functions() (functions []symbol) {
	const debugBits, typeBits, inSection, external, instructions = 0xe0, 0x0e, 0x0e, 1, 0x80000400
	if f.Symtab == nil {
		return nil
	}
	for _, s := range f.Symtab.Syms {
		if s.Type&debugBits != 0 || s.Type&typeBits != inSection || s.Sect == 0 || int(s.Sect) > len(f.Sections) {
			continue
		}
		section := f.Sections[s.Sect-1]
		if section.Flags&instructions == 0 || s.Value < section.Addr {
			continue
		}
		name := s.Name
		if !strings.Contains(name, ".") || strings.HasPrefix(name, "__Z") { // debug/macho has done so for the others
			name = strings.TrimPrefix(name, "_")
		}
		functions = append(functions, symbol{start: s.Value, end: section.Addr + section.Size, name: name, open: true, rank: 1 + int(s.Type&external)})
	}
	for _, start := range f.functionStarts() {
		functions = append(functions, symbol{start: start, end: start + 1, open: true})
	}
	return functions
}

func (f machOImage) functionStarts() (starts []uint64) {
	const startsCommand = 0x26
	code, linkEdit := f.Segment("__TEXT"), f.Segment("__LINKEDIT")
	for _, load := range f.Loads {
		raw := load.Raw()
		if code == nil || linkEdit == nil || len(raw) < 16 || f.ByteOrder.Uint32(raw) != startsCommand {
			continue
		}
		offset, size := int64(f.ByteOrder.Uint32(raw[8:])), int64(f.ByteOrder.Uint32(raw[12:]))
		steps, _ := readSection(io.NewSectionReader(linkEdit, offset-int64(linkEdit.Offset), size), uint64(size), f.limits) // the symbols serve without it
		for address := code.Addr; ; {
			step, length := binary.Uvarint(steps)
			if step == 0 {
				break
			}
			address, steps = address+step, steps[length:]
			starts = append(starts, address)
		}
	}
	return starts
}

func (f machOImage) find(name string) *macho.Section {
	const longestName = 16
	for _, full := range []string{"__" + name, "__z" + name} {
		if section := f.Section(full[:min(len(full), longestName)]); section != nil && section.Offset != 0 {
			return section
		}
	}
	return nil
}

func (f machOImage) section(name string) (data []byte, address uint64, err error) {
	const compressedMark, headerSize = "ZLIB", 12
	section := f.find(name)
	if section == nil {
		return nil, 0, nil
	}
	data, err = readSection(section.Open(), section.Size, f.limits)
	if len(data) < headerSize || !bytes.HasPrefix(data, []byte(compressedMark)) {
		return data, section.Addr, err
	}
	inflated, err := zlib.NewReader(bytes.NewReader(data[headerSize:]))
	if err == nil {
		data, err = readSection(inflated, binary.BigEndian.Uint64(data[len(compressedMark):]), f.limits)
	}
	return data, section.Addr, err
}

func (f machOImage) dataSections() []string { return []string{"go_module", "noptrdata"} }
