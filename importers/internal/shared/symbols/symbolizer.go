// Package symbols names native code. A Symbolizer reads ELF and Mach-O files for a whole
// collection, and a Namer asks it for one member: a module and an address in, frames out.
//
// The package also reads the kernel's symbol list and the map files of JIT compilers, and
// Function gives a name the one spelling that it has in every format.
package symbols

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/nearby"
)

// Config is what a Symbolizer needs from the user and the loader.
type Config struct {
	Limits limit.Limits
	// SymFS is a folder that stands for the root of the recorded machine.
	SymFS string
	// Debuginfod allows asking the servers of DEBUGINFOD_URLS.
	Debuginfod bool
	// Spool gives random access to a file in an archive.
	Spool func(io.Reader) (*io.SectionReader, error)
}

// Symbolizer reads each binary once, however many members need it. It is safe for concurrent use.
type Symbolizer struct {
	config    Config
	downloads downloads

	mutex     sync.Mutex
	objects   map[string]func() ([]*object, error) // by the file's ID
	builds    map[*nearby.Tree]func() map[string][]nearby.File
	contents  map[string]*contents
	checksums map[string]func() uint32
	clock     int64
}

// What a Symbolizer keeps: the headers of so many files, and so many bytes of symbols.
const mostFiles, mostBytes = 100_000, 1 << 30

// NewSymbolizer returns one that has read nothing yet.
func NewSymbolizer(config Config) *Symbolizer {
	return &Symbolizer{
		config: config, objects: map[string]func() ([]*object, error){},
		builds: map[*nearby.Tree]func() map[string][]nearby.File{}, contents: map[string]*contents{},
		checksums: map[string]func() uint32{},
	}
}

// object is an image whose header was read.
type object struct {
	header
	file     nearby.File
	position int // among the file's images
	// key is the same for copies of one file.
	key string
}

// memoized computes a value once for each key, and starts afresh with a full map.
func memoized[K comparable, F any](mutex *sync.Mutex, known map[K]F, most int, key K, compute F) F {
	mutex.Lock()
	defer mutex.Unlock()
	if earlier, found := known[key]; found {
		return earlier
	}
	if len(known) >= most {
		clear(known)
	}
	known[key] = compute
	return compute
}

func (s *Symbolizer) objectsOf(file nearby.File) ([]*object, error) {
	return memoized(&s.mutex, s.objects, mostFiles, file.ID, sync.OnceValues(func() (objects []*object, err error) {
		err = s.withImages(file, func(images []image, size int64) {
			for i, one := range images {
				h := one.header()
				objects = append(objects, &object{h, file, i, fmt.Sprint(cmp.Or(h.buildID, file.ID), size, i, h.hasCode, h.hasDWARF)})
			}
		})
		return objects, err
	}))()
}

// withBuildID returns the files of a tree that may be of one build, whatever their names.
func (s *Symbolizer) withBuildID(tree *nearby.Tree, id string) []nearby.File {
	const mostTrees = 64
	return memoized(&s.mutex, s.builds, mostTrees, tree, sync.OnceValue(func() map[string][]nearby.File {
		files := map[string][]nearby.File{}
		for file := range tree.Files() {
			objects, _ := s.objectsOf(file) // a file that nothing names need not be readable
			for _, o := range objects {
				if o.buildID != "" {
					files[idKey(o.buildID)] = append(files[idKey(o.buildID)], file)
				}
			}
		}
		return files
	}))()[idKey(id)]
}

// idKey is the same for all spellings of a build id, which differ in their length and in the order of their first bytes.
func idKey(id string) string {
	key := []byte(strings.ToLower((id + strings.Repeat("0", 32))[:32]))
	slices.Sort(key[:16])
	return string(key)
}

// contents are the symbols of one object.
type contents struct {
	once    sync.Once
	symbols *Table
	debug   *debugInfo
	golang  *goTable
	fault   error
	names   sync.Map // readable ones by mangled ones

	// The Symbolizer's mutex guards these.
	size     int
	lastUsed int64
}

func (s *Symbolizer) contentsOf(o *object) *contents {
	s.mutex.Lock()
	c := s.contents[o.key]
	if c == nil {
		c = &contents{}
		s.contents[o.key] = c
	}
	s.clock++
	c.lastUsed = s.clock
	s.mutex.Unlock()
	c.once.Do(func() {
		var size int
		err := s.withImages(o.file, func(images []image, _ int64) { size = c.read(images[o.position], o.header) })
		c.fault = cmp.Or(err, c.fault)
		s.keep(c, size)
	})
	return c
}

func (c *contents) read(from image, h header) (size int) {
	const symbolSize = 100
	c.symbols = newTable(from.functions())
	if h.hasDWARF {
		c.debug, c.fault = readDebugInfo(from, h.lowestCode())
	}
	if c.debug != nil {
		size = c.debug.size
	}
	// With cgo, the C code can have DWARF where Go's own has none.
	golang, goSize, err := readGoTable(from)
	c.golang, c.fault = golang, cmp.Or(c.fault, err)
	return size + goSize + symbolSize*len(c.symbols.symbols)
}

func (h header) lowestCode() uint64 {
	const lowestReal = 2 // linkers mark discarded code with 0 or 1
	if at := slices.IndexFunc(h.segments, func(s segment) bool { return s.executable }); at >= 0 {
		return max(h.segments[at].address, lowestReal)
	}
	return lowestReal
}

// keep counts new contents, and forgets those unused for longest while there are too many.
func (s *Symbolizer) keep(added *contents, size int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	added.size = size
	total := 0
	for _, key := range slices.SortedFunc(maps.Keys(s.contents), func(a, b string) int { return cmp.Compare(s.contents[b].lastUsed, s.contents[a].lastUsed) }) {
		if total > mostBytes {
			delete(s.contents, key)
		} else {
			total += s.contents[key].size
		}
	}
}

// function returns the frame of the symbol at an address, which has no name if there is none.
func (c *contents) function(address uint64) Frame {
	name := c.symbols.Lookup(address)
	readable, known := c.names.Load(name)
	if !known {
		readable = Demangle(name)
		c.names.Store(name, readable)
	}
	if readable == name {
		return Frame{Name: name}
	}
	return Frame{Name: readable.(string), SystemName: name}
}
