package symbols

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/nearby"
)

// header is what the start of an executable, library or separate debug file says. It is
// cheap to read, and enough to choose between files.
type header struct {
	buildID  string
	segments []segment
	// hasCode is false for a separate debug file.
	hasCode, hasSymbols, hasDWARF bool
	// link names the separate debug file, and supplement the one that dwz shares between several.
	link       debugLink
	supplement debugLink
}

type debugLink struct {
	name, buildID string
	checksum      uint32
}

// segment is a part of the file that is loaded at an address.
type segment struct {
	offset, address, size uint64
	executable            bool
}

// image is an open ELF or Mach-O file, or one architecture of a universal one.
type image interface {
	header() header
	functions() []symbol
	// section returns nil for one that is absent. Its name is as in ELF, without the dot.
	section(name string) (data []byte, address uint64, err error)
	// dataSections name the sections that can hold the Go runtime's description of the program.
	dataSections() []string
}

const elfMagic = "\x7fELF"

// IsBinary reports whether a file begins as an ELF or Mach-O file does.
func IsBinary(head []byte) bool { return bytes.HasPrefix(head, []byte(elfMagic)) || isMachO(head) }

var errNoBinary = errors.New("it is neither an ELF nor a Mach-O file")

// withImages opens a file for the length of one call.
func (s *Symbolizer) withImages(file nearby.File, use func(images []image, size int64)) (err error) {
	// The standard library's readers do not promise to survive damaged files.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("it is damaged: %v", fault)
		}
	}()
	stream, err := file.Open()
	if err != nil {
		return err
	}
	defer stream.Close()
	content, head, err := s.seekBinary(stream)
	if err != nil {
		return err
	}
	open := openMachO
	if bytes.HasPrefix(head, []byte(elfMagic)) {
		open = openELF
	}
	images, err := open(content, s.config.Limits)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("it is cut short after %d bytes", content.Size())
	case err != nil:
		return fmt.Errorf("it is damaged: %w", err)
	}
	use(images, content.Size())
	return nil
}

// seekBinary looks at the magic number first, so that no other file is copied.
func (s *Symbolizer) seekBinary(stream io.Reader) (content *io.SectionReader, head []byte, err error) {
	head = make([]byte, 8)
	if _, err := io.ReadFull(stream, head); err != nil || !IsBinary(head) {
		return nil, nil, errNoBinary
	}
	if seeker, canSeek := stream.(interface {
		io.ReaderAt
		io.Seeker
	}); canSeek {
		size, err := seeker.Seek(0, io.SeekEnd)
		return io.NewSectionReader(seeker, 0, size), head, err
	}
	largest := s.config.Limits.Expanded
	content, err = s.config.Spool(io.LimitReader(io.MultiReader(bytes.NewReader(head), stream), largest+1))
	if err == nil && content.Size() > largest {
		err = errors.New("it unpacks to more than --max-expanded allows")
	}
	return content, head, err
}

// SameBuild allows for the zeros with which older perf pads a short id, and for Breakpad's form.
func SameBuild(recorded, found string) bool {
	const longest, breakpadLength = 40, 33 // perf keeps no more digits
	recorded = strings.ToLower(recorded)
	if len(recorded) == breakpadLength && recorded == breakpadID(found) {
		return true
	}
	padding, begins := strings.CutPrefix(recorded, found[:min(len(found), longest)])
	return found != "" && (recorded == found || begins && strings.Trim(padding, "0") == "")
}

// breakpadID reads an ELF build id as a GUID, whose first three fields are little-endian, and adds an age of 0.
func breakpadID(id string) string {
	id = (id + strings.Repeat("0", 32))[:32]
	return id[6:8] + id[4:6] + id[2:4] + id[:2] + id[10:12] + id[8:10] + id[14:16] + id[12:14] + id[16:] + "0"
}

// cString returns the text up to a zero byte.
func cString(data []byte) string {
	text, _, _ := bytes.Cut(data, []byte{0})
	return string(text)
}

// word reads a pointer of some size.
func word(order binary.ByteOrder, data []byte, size int) uint64 {
	if size == 4 {
		return uint64(order.Uint32(data))
	}
	return order.Uint64(data)
}

// readSection grows its buffer as bytes arrive, since the size is only what the file claims.
func readSection(content io.Reader, size uint64, limits limit.Limits) ([]byte, error) {
	if size > uint64(limits.Buffer) {
		return nil, limits.TooLarge("a section")
	}
	const trusted = 16 << 20
	data := bytes.NewBuffer(make([]byte, 0, min(size, trusted)+bytes.MinRead))
	if _, err := io.CopyN(data, content, int64(size)); err != nil {
		return nil, fmt.Errorf("a section is cut short or damaged: %w", err)
	}
	return data.Bytes(), nil
}
