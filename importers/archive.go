package importers

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"sync"
	"weak"

	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/nearby"
)

func isArchive(head []byte) bool { return isZip(head) || isTar(head) }

var errLink = errors.New("a link or special file, which is not followed inside an archive")

// archive gives random access to a tar or zip, for siblings and for reading a member
// again. Most loads never ask for that, so its index is made on demand.
type archive struct {
	loader *Loader
	open   member.Opener
	isZip  bool

	mutex  sync.Mutex
	cached weak.Pointer[index]
}

// index lists the files of an archive in their stored order.
type index struct {
	files   []member.Opener
	byName  map[string]int
	folders map[string][]string
	// fault, if set, is why the archive could not be read to its end.
	fault error
}

func (x *index) add(name string, open member.Opener) {
	if x.byName == nil {
		x.byName, x.folders = map[string]int{}, map[string][]string{}
	}
	if _, repeated := x.byName[name]; !repeated {
		x.folders[path.Dir(name)] = append(x.folders[path.Dir(name)], path.Base(name))
	}
	x.byName[name] = len(x.files)
	x.files = append(x.files, open)
}

// recentIndexes keeps the last few indexes alive. The garbage collector frees the others, and
// with them their open files and spooled copies.
type recentIndexes struct {
	mutex sync.Mutex
	ring  [8]*index
	next  int
}

func (r *recentIndexes) keep(x *index) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.ring[r.next], r.next = x, (r.next+1)%len(r.ring)
}

func (a *archive) index() (*index, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if x := a.cached.Value(); x != nil {
		return x, nil
	}
	file, err := a.open()
	if err != nil {
		return nil, err
	}
	content, fault := member.Seekable(file)
	if _, onDisk := file.(*os.File); !onDisk {
		_ = file.Close()
	}
	var made *index
	if a.isZip {
		made = indexZip(content, a.loader.options.Limits)
	} else {
		made = indexTar(content)
	}
	if len(made.files) == 0 && fault != nil {
		return nil, fault
	}
	made.fault, a.cached = fault, weak.Make(made)
	a.loader.indexes.keep(made)
	return made, nil
}

func (a *archive) openAt(position int) (io.ReadCloser, error) {
	x, err := a.index()
	if err != nil {
		return nil, err
	}
	if position >= len(x.files) {
		return nil, cmp.Or(x.fault, errors.New("the archive has changed since it was opened"))
	}
	return x.files[position]()
}

// archiveFolder is one folder of an archive.
type archiveFolder struct {
	archive *archive
	path    string
}

func (f archiveFolder) Names() ([]string, error) {
	x, err := f.archive.index()
	if err != nil {
		return nil, err
	}
	return slices.Sorted(slices.Values(x.folders[f.path])), nil
}

func (f archiveFolder) Open(name string) (io.ReadCloser, error) {
	x, err := f.archive.index()
	if err != nil {
		return nil, err
	}
	position, found := x.byName[path.Join(f.path, name)]
	if !found {
		return nil, fs.ErrNotExist
	}
	return x.files[position]()
}

// contents makes items of the files in one archive.
type contents struct {
	outer   *item
	stream  *stream
	archive *archive
	repeats *repeats
	around  []*nearby.Tree
}

func (l *Loader) loadArchive(ctx context.Context, outer *item, s *stream) {
	l.addExpansionCheck(outer, s)
	a := &archive{loader: l, open: l.reopener(outer, s), isZip: isZip(s.head)}
	c := contents{outer, s, a, newRepeats(), append([]*nearby.Tree{a.tree(outer)}, outer.around...)}
	switch {
	case outer.nesting+s.layers+1 > l.options.Limits.Nesting:
		l.load(ctx, slices.Values([]*item{c.fault(l.tooNested(outer))}))
	case c.archive.isZip:
		l.load(ctx, c.zipItems)
	default:
		l.load(ctx, c.tarItems)
	}
	l.loadRepeats(ctx, outer, c.repeats)
	if s.trailer != nil {
		l.collector.Warn(outer.key, s.trailer.Error())
	}
}

func (c contents) item(position int, name string, size int64) *item {
	at, a := c.outer.within.child(name), c.archive
	return &item{
		place: at, within: at, size: size, identity: c.outer.identity + "/" + strconv.Itoa(position),
		nesting: c.outer.nesting + c.stream.layers + 1, fileBudget: c.outer.fileBudget,
		open:   func() (io.ReadCloser, error) { return a.openAt(position) },
		folder: archiveFolder{a, path.Dir(name)}, around: c.around,
	}
}

// tooNested returns the refusal, and charges a deeply nested one to the file's budget.
// Otherwise an archive that holds itself twice would be refused in countless places.
func (l *Loader) tooNested(it *item) error {
	const deep, mostRefusals = 8, 64
	if it.nesting >= deep && it.fileBudget != nil {
		it.fileBudget.spent.Add(it.fileBudget.allowed / mostRefusals)
	}
	return l.options.Limits.TooNested()
}

// fault returns an item that reports what is wrong with the archive as a whole.
func (c contents) fault(err error) *item {
	return &item{place: c.outer.place, fault: cmp.Or(checkRecoding(c.stream.head), err)}
}
