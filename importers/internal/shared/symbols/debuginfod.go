package symbols

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"flamebook/importers/internal/shared/fetch"
	"flamebook/importers/internal/shared/nearby"
	"flamebook/model"
)

// What a debuginfod server has for a build id, as its URLs and its clients' cache call them.
const debugKind, executableKind = "debuginfo", "executable"

// debuginfodCache returns where debuginfod's own client keeps a file, or "".
func debuginfodCache(buildID, kind string) string {
	folder := os.Getenv("DEBUGINFOD_CACHE_PATH")
	if home, err := os.UserHomeDir(); folder == "" && err == nil {
		folder = filepath.Join(home, ".debuginfod_client_cache")
		if _, err := os.Stat(folder); err != nil {
			folder = filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache")), "debuginfod_client")
		}
	}
	if folder == "" || !isHex(buildID) {
		return ""
	}
	return filepath.Join(folder, strings.ToLower(buildID), kind)
}

// downloads asks for one file at a time, and for each only once.
type downloads struct {
	mutex    sync.Mutex
	outcomes map[string]error // by URL path, or by server if that cannot be reached
	current  atomic.Pointer[download]
}

type download struct {
	title    string
	received atomic.Int64
}

func (d *download) Write(p []byte) (int, error) {
	d.received.Add(int64(len(p)))
	return len(p), nil
}

// Downloading says what is being fetched and how much has come, or is empty.
func (s *Symbolizer) Downloading() string {
	d := s.downloads.current.Load()
	if d == nil {
		return ""
	}
	return d.title + ", " + model.Whole(d.received.Load()).Human(model.Bytes)
}

// download asks the servers for what was found nowhere else.
func (s *search) download() {
	if s.debug == nil {
		s.fetch(debugKind)
	}
	if s.code == nil && (s.debug == nil || s.Addressing == FileOffset) {
		s.fetch(executableKind)
	}
}

func (s *search) fetch(kind string) {
	target := debuginfodCache(s.buildID, kind)
	if !s.symbolizer.config.Debuginfod || target == "" {
		return
	}
	servers := slices.DeleteFunc(strings.Fields(os.Getenv("DEBUGINFOD_URLS")), func(word string) bool { return !fetch.IsURL(word) })
	if len(servers) == 0 {
		s.builder.Warnf("no debuginfod server was asked: DEBUGINFOD_URLS names none")
	}
	for _, server := range servers {
		err := s.fetchFrom(server, kind, target)
		if err == nil {
			paths(func(match nearby.Match) bool { s.consider(match); return true }, target)
			return
		}
		if !errors.Is(err, fetch.ErrNotFound) {
			s.builder.Warnf("debuginfod: %v", err)
		}
	}
}

func (s *search) fetchFrom(server, kind, target string) error {
	address, err := fetch.Parse(server)
	if err != nil {
		return fmt.Errorf("a URL in DEBUGINFOD_URLS cannot be used: %w", err)
	}
	d := &s.symbolizer.downloads
	d.mutex.Lock()
	defer d.mutex.Unlock()
	file := address.At(address.Path()+"/buildid/"+strings.ToLower(s.buildID)+"/"+kind, "")
	if err, asked := d.outcomes[file.String()]; asked {
		return err
	}
	if err := d.outcomes[address.String()]; err != nil {
		return err
	}
	progress := &download{title: model.BaseName(s.Path) + " from " + address.Host()}
	d.current.Store(progress)
	defer d.current.Store(nil)
	answered := false
	err = file.Download(s.ctx, fetch.DefaultTimeout, func(body io.Reader) error {
		answered = true
		return s.save(io.TeeReader(body, progress), target)
	})
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	if d.outcomes == nil || len(d.outcomes) >= mostFiles {
		d.outcomes = map[string]error{}
	}
	switch {
	case err == nil, errors.Is(err, fetch.ErrNotFound):
	case answered:
		err = fmt.Errorf("%s: %w", progress.title, err)
	default:
		err = fmt.Errorf("%s: %w", address.Host(), err)
		d.outcomes[address.String()] = err // or each further module would wait for it too
	}
	d.outcomes[file.String()] = err
	return err
}

// save puts a file in the cache only once it is whole and of the right build.
func (s *search) save(body io.Reader, target string) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	temporary, err := os.CreateTemp(filepath.Dir(target), ".download-")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	largest := s.symbolizer.config.Limits.Expanded
	size, err := io.Copy(temporary, io.LimitReader(body, largest+1))
	if err := cmp.Or(err, temporary.Close()); err != nil {
		return err
	}
	if size > largest {
		return errors.New("it is larger than --max-expanded allows")
	}
	file, found := nearby.OnDisk(temporary.Name())
	if !found {
		return errors.New("it is empty")
	}
	objects, err := s.symbolizer.objectsOf(file)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(objects, s.fits) {
		return errors.New("it is not the recorded build " + s.buildID)
	}
	return os.Rename(temporary.Name(), target)
}
