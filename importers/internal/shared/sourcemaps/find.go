package sourcemaps

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/nearby"
	"flamebook/importers/internal/shared/v8frame"
	"flamebook/model"
	"flamebook/model/charset"
)

// Cache reads each map once, however many members need it. It is safe for concurrent use.
type Cache struct {
	limits limit.Limits

	mutex sync.Mutex
	read  map[string]*readFile // by ID
	size  int
}

// mostBytes bounds the text of the maps that a Cache keeps.
const mostBytes = 256 << 20

// NewCache returns one that has read nothing yet.
func NewCache(limits limit.Limits) *Cache {
	return &Cache{limits: limits, read: map[string]*readFile{}}
}

// readFile is a map, or what the last comment of a script says: a map or the path to one.
type readFile struct {
	once   sync.Once
	mapped *sourceMap
	link   string
	fault  error
}

func (c *Cache) load(file nearby.File, isScript bool) *readFile {
	const overhead = 200
	c.mutex.Lock()
	if c.size > mostBytes {
		c.read, c.size = map[string]*readFile{}, 0
	}
	f := cmp.Or(c.read[file.ID], &readFile{})
	c.read[file.ID] = f
	c.mutex.Unlock()
	f.once.Do(func() {
		data, err := c.text(file)
		if isScript {
			data, f.link, err = mapInScript(data)
		}
		if err == nil && data != nil {
			f.mapped, err = parse(data)
		}
		f.fault = err
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.size += len(data) + overhead
	})
	return f
}

func (c *Cache) text(file nearby.File) ([]byte, error) {
	content, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	data, err := io.ReadAll(io.LimitReader(charset.NewDecoder().Reader(content), c.limits.Buffer+1))
	if int64(len(data)) > c.limits.Buffer {
		return nil, c.limits.TooLarge("a source map")
	}
	return data, err
}

var mapComment = lazy.Regexp(`^/[/*][#@] sourceMappingURL=([^\s*]+)[\s*/]*(//.*\s*)*$`)

// mapInScript returns a map that is in the comment itself, or else the path that the comment gives.
func mapInScript(script []byte) (data []byte, link string, err error) {
	at := bytes.LastIndex(script, []byte(" sourceMappingURL=")) - len("//#")
	match := mapComment().FindSubmatch(script[max(at, 0):])
	if at < 0 || match == nil {
		return nil, "", nil
	}
	kind, content, _ := strings.Cut(string(match[1]), ",")
	switch {
	case !strings.HasPrefix(kind, "data:"):
		return nil, string(match[1]), nil
	case strings.HasSuffix(kind, ";base64"):
		data, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(content, "="))
		return data, "", err
	}
	content, err = url.PathUnescape(content)
	return []byte(content), "", err
}

// pathOf returns the path in a script's URL, or "" for what is built into the engine. Nothing is ever fetched.
func pathOf(address string) string {
	script := v8frame.Script(address)
	parsed, err := url.Parse(script)
	switch {
	case err != nil || len(parsed.Scheme) < 2: // a drive's letter
		return script
	case parsed.Scheme == "node":
		return ""
	}
	return strings.TrimPrefix(parsed.Path, "/") // which is no path on this machine
}

// mapOf takes the first map that fits, or says why there is none if it met any.
func (r *Resolver) mapOf(s *script) *sourceMap {
	if s.searched || s.path == "" {
		return s.mapped
	}
	s.searched = true
	var doubt string
	try := func(file nearby.File, read *readFile) bool {
		switch {
		case read.fault != nil:
			doubt = cmp.Or(doubt, "the source map "+file.Path+" cannot be read: "+read.fault.Error())
		case read.mapped == nil:
		case r.fits(read.mapped, s):
			s.mapped = read.mapped
		default:
			doubt = cmp.Or(doubt, "the source map "+file.Path+" was not used: it does not fit the functions of "+s.path+", and may be of another build")
		}
		return s.mapped != nil
	}
	tryMap := func(file nearby.File) bool { return try(file, r.cache.load(file, false)) }
	tryScript := func(file nearby.File) bool {
		read := r.cache.load(file, true)
		return try(file, read) || read.link != "" && slices.ContainsFunc(r.candidates(s, linked(s.path, read.link)), tryMap)
	}
	found := slices.ContainsFunc(r.candidates(s, s.path+".map"), tryMap) || slices.ContainsFunc(r.candidates(s, s.path), tryScript)
	if !found && doubt != "" {
		r.builder.Warnf("%s", doubt)
	}
	return s.mapped
}

func linked(script, link string) string {
	if strings.Contains(link, "://") {
		return pathOf(link)
	}
	link, _, _ = strings.Cut(link, "?")
	if plain, err := url.PathUnescape(link); err == nil {
		link = plain
	}
	return path.Join(path.Dir(strings.ReplaceAll(script, `\`, "/")), link)
}

// candidates asks for the folder's name to agree too where several scripts share theirs, as all index.js do.
func (r *Resolver) candidates(s *script, recorded string) []nearby.File {
	files := slices.Concat(slices.Concat(r.places.InGiven(recorded), r.places.Near(recorded))...)
	if file, found := nearby.Recorded(recorded); found {
		files = append(files, file)
	}
	folder := func(name string) string {
		return model.BaseName(strings.TrimRight(strings.TrimSuffix(name, model.BaseName(name)), `/\`))
	}
	if r.namesake[model.BaseName(s.path)] > 1 || strings.Contains(s.path, "node_modules") {
		files = slices.DeleteFunc(files, func(f nearby.File) bool { return folder(f.Path) != folder(recorded) })
	}
	return files
}
