package symbols

import (
	"bufio"
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"io"
	"strings"

	"github.com/klauspost/compress/zlib"

	"flamebook/importers/internal/shared/limit"
)

type elfImage struct {
	*elf.File
	content io.ReaderAt
	limits  limit.Limits
}

func openELF(content *io.SectionReader, limits limit.Limits) ([]image, error) {
	file, err := elf.NewFile(content)
	return []image{elfImage{file, content, limits}}, err
}

func (f elfImage) header() header {
	code := f.Section(".text")
	h := header{
		buildID: f.buildID(), hasCode: code == nil || code.Type != elf.SHT_NOBITS,
		hasSymbols: f.SectionByType(elf.SHT_SYMTAB) != nil, hasDWARF: f.find("debug_info") != nil,
	}
	h.segments = f.segments(h.hasCode)
	if data, _, _ := f.section("gnu_debuglink"); len(data) > 4 { // a link that cannot be read leads nowhere
		h.link = debugLink{name: cString(data), checksum: f.ByteOrder.Uint32(data[len(data)-4:])}
	}
	data, _, _ := f.section("gnu_debugaltlink")
	name, id, _ := bytes.Cut(data, []byte{0})
	h.supplement = debugLink{name: string(name), buildID: hex.EncodeToString(id)}
	return h
}

// segments works out the offsets for a separate debug file, which has lost them. A linker puts
// each segment at the first offset that agrees with its address, up to the alignment.
func (f elfImage) segments(hasCode bool) (segments []segment) {
	var end uint64
	for _, p := range f.Progs {
		if p.Type != elf.PT_LOAD {
			continue
		}
		s := segment{offset: p.Off, address: p.Vaddr, size: p.Filesz, executable: p.Flags&elf.PF_X != 0}
		if !hasCode {
			if p.Flags&elf.PF_W != 0 {
				break // its size in the file is unknown
			}
			s.offset, s.size = end+(p.Vaddr-end)%max(p.Align, 1), p.Memsz
			end = s.offset + s.size
		}
		segments = append(segments, s)
	}
	return segments
}

// buildID also asks the segments, which a file without section headers still has.
func (f elfImage) buildID() string {
	var notes []io.Reader
	for _, section := range f.Sections {
		if section.Type == elf.SHT_NOTE {
			notes = append(notes, section.Open())
		}
	}
	for _, p := range f.Progs {
		if p.Type == elf.PT_NOTE {
			notes = append(notes, p.Open())
		}
	}
	for _, r := range notes {
		if id := NotedBuildID(r, f.ByteOrder); id != "" {
			return id
		}
	}
	return ""
}

// NotedBuildID returns the GNU build id among ELF notes in hex, or "".
func NotedBuildID(r io.Reader, order binary.ByteOrder) string {
	const headerSize, buildIDType, longest = 12, 3, 64 << 10
	padded := func(size uint64) uint64 { return (size + 3) &^ 3 }
	notes, _ := io.ReadAll(io.LimitReader(r, longest))
	for len(notes) >= headerSize {
		nameSize, size := uint64(order.Uint32(notes)), uint64(order.Uint32(notes[4:]))
		start := headerSize + padded(nameSize)
		if start+size > uint64(len(notes)) {
			break
		}
		if order.Uint32(notes[8:]) == buildIDType && string(notes[headerSize:headerSize+nameSize]) == "GNU\x00" {
			return hex.EncodeToString(notes[start : start+size])
		}
		notes = notes[min(start+padded(size), uint64(len(notes))):]
	}
	return ""
}

// find also knows the old name of a compressed section, and where older Go put its table in a PIE.
func (f elfImage) find(name string) *elf.Section {
	for _, prefix := range []string{".", ".z", ".data.rel.ro."} {
		if section := f.Section(prefix + name); section != nil && section.Type != elf.SHT_NOBITS {
			return section
		}
	}
	return nil
}

func (f elfImage) section(name string) (data []byte, address uint64, err error) {
	section := f.find(name)
	if section == nil {
		return nil, 0, nil
	}
	content := f.open(section) // which gives a compressed section its full size
	data, err = readSection(content, section.Size, f.limits)
	return data, section.Addr, err
}

// open inflates with a faster zlib than debug/elf does, and leaves all else to that.
func (f elfImage) open(section *elf.Section) io.Reader {
	if section.Flags&elf.SHF_COMPRESSED == 0 || f.Class != elf.ELFCLASS64 {
		return section.Open()
	}
	stored := bufio.NewReaderSize(io.NewSectionReader(f.content, int64(section.Offset), int64(section.FileSize)), 64<<10)
	header := make([]byte, binary.Size(elf.Chdr64{}))
	if _, err := io.ReadFull(stored, header); err == nil && elf.CompressionType(f.ByteOrder.Uint32(header)) == elf.COMPRESS_ZLIB {
		if inflated, err := zlib.NewReader(stored); err == nil {
			return inflated
		}
	}
	return section.Open()
}

func (f elfImage) dataSections() []string { return []string{"go.module", "noptrdata", "data.rel.ro"} }

func (f elfImage) functions() []symbol {
	all, err := f.Symbols()
	if err != nil {
		all, _ = f.DynamicSymbols() // without either, the frames stay unnamed and are reported
	}
	var functions []symbol
	for _, s := range all {
		kind := elf.ST_TYPE(s.Info)
		isLabel := kind == elf.STT_NOTYPE && !strings.HasPrefix(s.Name, "$") && !strings.HasPrefix(s.Name, ".L")
		if kind != elf.STT_FUNC && kind != elf.STT_GNU_IFUNC && !isLabel || s.Name == "" || int(s.Section) >= len(f.Sections) {
			continue
		}
		section := f.Sections[s.Section]
		if section.Flags&elf.SHF_EXECINSTR == 0 {
			continue
		}
		if f.Machine == elf.EM_ARM {
			s.Value &^= 1 // the low bit marks Thumb code
		}
		function := symbol{start: s.Value, end: s.Value + s.Size, name: s.Name, open: s.Size == 0, rank: nameRank(s)}
		if function.open {
			function.end = section.Addr + section.Size
		}
		functions = append(functions, function)
	}
	return append(functions, f.stubs()...)
}

// nameRank ranks the names of one address as perf does: one with a size, then a strong one,
// a global one, one with fewer leading underscores, and a longer one.
func nameRank(s elf.Symbol) (rank int) {
	for _, good := range []bool{s.Size > 0, elf.ST_BIND(s.Info) != elf.STB_WEAK, elf.ST_BIND(s.Info) == elf.STB_GLOBAL} {
		rank <<= 1
		if good {
			rank++
		}
	}
	underscores := len(s.Name) - len(strings.TrimLeft(s.Name, "_"))
	return rank<<24 | (255-min(underscores, 255))<<16 | min(len(s.Name), 1<<16-1)
}
