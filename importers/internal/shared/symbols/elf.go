package symbols

import (
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// Binary is an open executable, library or separate debug file.
type Binary struct {
	file io.Closer
	elf  *elf.File
}

// OpenFile opens only a regular file, since a recording can name any path.
func OpenFile(path string) (*os.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	return os.Open(path)
}

// OpenBinary opens an ELF file.
func OpenBinary(path string) (*Binary, error) {
	// The kernel's files claim to be empty, and reading some of them blocks.
	if info, err := os.Stat(path); err == nil && info.Size() == 0 {
		return nil, errors.New("the file is empty")
	}
	file, err := OpenFile(path)
	if err != nil {
		return nil, err
	}
	return newBinary(file, file)
}

// OpenVDSO opens the library that the running kernel maps into every process, and that no file holds.
func OpenVDSO() (*Binary, error) {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		return nil, err
	}
	before, _, found := strings.Cut(string(maps), "[vdso]\n")
	var start, end int64
	if _, err := fmt.Sscanf(before[strings.LastIndexByte(before, '\n')+1:], "%x-%x", &start, &end); !found || err != nil {
		return nil, errors.New("the kernel maps no vDSO")
	}
	memory, err := os.Open("/proc/self/mem")
	if err != nil {
		return nil, err
	}
	return newBinary(io.NewSectionReader(memory, start, end-start), memory)
}

func newBinary(content io.ReaderAt, file io.Closer) (*Binary, error) {
	parsed, err := elf.NewFile(content)
	if err != nil {
		file.Close()
		return nil, err
	}
	return &Binary{file, parsed}, nil
}

// Close releases the file.
func (b *Binary) Close() { b.file.Close() }

// BuildID returns the GNU build id in hex, or "".
func (b *Binary) BuildID() string {
	for _, section := range b.elf.Sections {
		if section.Type == elf.SHT_NOTE {
			if id := NotedBuildID(section.Open(), b.elf.ByteOrder); id != "" {
				return id
			}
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

// HasCode reports whether the file can be loaded. A separate debug file cannot, and does
// not say where in the binary its functions lie.
func (b *Binary) HasCode() bool {
	code := b.elf.Section(".text")
	return code == nil || code.Type != elf.SHT_NOBITS
}

// Stripped reports whether the file names only the functions that it exports.
func (b *Binary) Stripped() bool { return b.elf.SectionByType(elf.SHT_SYMTAB) == nil }

// Functions returns the binary's functions by their offset in the file. The names come
// from the given file: the binary itself, or one of the same build with more symbols.
func (b *Binary) Functions(names *Binary) *Table {
	var placed []symbol
	for _, s := range append(names.functions(), b.stubs()...) {
		for _, segment := range b.elf.Progs {
			if segment.Type == elf.PT_LOAD && s.start >= segment.Vaddr && s.start-segment.Vaddr < segment.Filesz {
				shift := segment.Off - segment.Vaddr
				s.start, s.end = s.start+shift, s.end+shift
				placed = append(placed, s)
				break
			}
		}
	}
	return newTable(placed)
}

func (b *Binary) functions() []symbol {
	all, err := b.elf.Symbols()
	if err != nil {
		all, _ = b.elf.DynamicSymbols() // without either, the frames stay unnamed and are reported
	}
	var functions []symbol
	for _, s := range all {
		kind := elf.ST_TYPE(s.Info)
		isLabel := kind == elf.STT_NOTYPE && !strings.HasPrefix(s.Name, "$") && !strings.HasPrefix(s.Name, ".L")
		if kind != elf.STT_FUNC && kind != elf.STT_GNU_IFUNC && !isLabel || s.Name == "" || int(s.Section) >= len(b.elf.Sections) {
			continue
		}
		section := b.elf.Sections[s.Section]
		if section.Flags&elf.SHF_EXECINSTR == 0 {
			continue
		}
		if b.elf.Machine == elf.EM_ARM {
			s.Value &^= 1 // the low bit marks Thumb code
		}
		function := symbol{start: s.Value, end: s.Value + s.Size, name: s.Name, open: s.Size == 0, rank: nameRank(s)}
		if function.open {
			function.end = section.Addr + section.Size
		}
		functions = append(functions, function)
	}
	return functions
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
