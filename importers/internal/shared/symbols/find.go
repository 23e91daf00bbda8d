package symbols

import (
	"cmp"
	"errors"
	"hash/crc32"
	"io"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"flamebook/importers/internal/shared/nearby"
	"flamebook/model"
)

// search gathers the files of one module. The first that fits settles the build, if the profile does not.
type search struct {
	*Namer
	Module
	// buildID is that of the profile, until a file gives it in full.
	buildID              string
	code, symbols, debug *object
	// doubts say why files were passed over. They are told only if no other has DWARF.
	doubts []string
}

func (n *Namer) find(module Module) *program {
	if module.Path+module.BuildID == "" {
		return nil
	}
	s := &search{Namer: n, Module: module, buildID: module.BuildID}
	s.Path = strings.TrimSuffix(s.Path, " (deleted)")
	for match := range s.binaries {
		s.consider(match)
		if s.code != nil {
			break
		}
	}
	for match := range s.debugFiles {
		if s.debug != nil && s.symbols != nil {
			break
		}
		s.consider(match)
	}
	s.download()
	if s.debug == nil {
		for _, doubt := range s.doubts {
			n.builder.Warnf("%s", doubt)
		}
	}
	layout := cmp.Or(s.code, s.debug, s.symbols)
	if layout == nil {
		return nil
	}
	p := &program{segments: layout.segments, supplement: s.supplement()}
	for _, o := range []*object{s.symbols, s.debug, s.code} {
		if o == nil {
			continue
		}
		part := n.symbolizer.contentsOf(o)
		if part.fault != nil {
			n.builder.Warnf("%s was read only in part: %v", o.file.Path, part.fault)
		}
		if !slices.Contains(p.parts, part) {
			p.parts = append(p.parts, part)
		}
	}
	if module.BuildID == "" && !s.isVirtual() && !slices.Contains(n.unchecked, layout.file.Path) {
		n.unchecked = append(n.unchecked, layout.file.Path)
	}
	return p
}

// isVirtual tells a module that no file holds, such as [vdso].
func (s *search) isVirtual() bool { return s.Path == "" || strings.HasPrefix(s.Path, "[") }

// matches gives a search its candidates one place at a time, so that no more is listed than needed.
type matches = func(nearby.Match) bool

func each(yield matches, all ...nearby.Match) bool {
	return !slices.ContainsFunc(all, func(match nearby.Match) bool { return !yield(match) })
}

func files(yield matches, all ...nearby.File) bool {
	return !slices.ContainsFunc(all, func(file nearby.File) bool { return !yield(nearby.Match{file}) })
}

func paths(yield matches, all ...string) bool {
	for _, name := range all {
		if file, found := nearby.OnDisk(name); found && !yield(nearby.Match{file}) {
			return false
		}
	}
	return true
}

func (s *search) binaries(yield matches) {
	if s.isVirtual() {
		_ = paths(yield, PerfCache(s.buildID, "vdso")) && files(yield, runningVDSO(s.Module)...)
		return
	}
	// Without an id, a file of this machine could pass for the one that is missing under --symfs.
	recorded, isThere := nearby.Recorded(s.Path)
	isThere = isThere && (s.buildID != "" || s.symbolizer.config.SymFS == "" && s.fitsMapping(recorded))
	_ = each(yield, s.places.InGiven(s.Path)...) &&
		files(yield, nearby.Under(s.symbolizer.config.SymFS, s.Path)...) &&
		paths(yield, PerfCache(s.buildID, "elf"), debuginfodCache(s.buildID, executableKind)) &&
		(!isThere || s.buildID == "" && !s.RanHere || files(yield, recorded)) &&
		each(yield, s.places.Near(s.Path)...) &&
		(!isThere || files(yield, recorded))
}

// fitsMapping tells most files of another build without an id: their code ends on another page.
func (s *search) fitsMapping(file nearby.File) bool {
	objects, _ := s.symbolizer.objectsOf(file) // consider reports the fault
	if s.MappedEnd == 0 || len(objects) != 1 {
		return true
	}
	for _, segment := range objects[0].segments {
		for _, page := range []uint64{4 << 10, 16 << 10, 64 << 10} {
			if (segment.offset+segment.size+page-1)&^(page-1) == s.MappedEnd {
				return true
			}
		}
	}
	s.doubts = append(s.doubts, file.Path+" was not used: its code is not of the recorded size")
	return false
}

const installedDebug = "/usr/lib/debug"

func (s *search) debugFiles(yield matches) {
	symFS := s.symbolizer.config.SymFS
	if id := s.buildID; isHex(id) {
		installed := path.Join(installedDebug, ".build-id", id[:2], id[2:]+".debug")
		if !files(yield, nearby.Under(symFS, installed)...) || !paths(yield, PerfCache(id, "debug"), debuginfodCache(id, debugKind), installed) {
			return
		}
	}
	for name := range s.debugNames() {
		recorded := path.Join(path.Dir(s.Path), name)
		var here []string
		if _, isLocal := nearby.Recorded(s.Path); isLocal && s.code != nil {
			here = append(here, path.Join(installedDebug, recorded))
		}
		if s.code != nil && filepath.IsAbs(s.code.file.Path) {
			here = append(here, filepath.Join(filepath.Dir(s.code.file.Path), filepath.FromSlash(name)))
		}
		goesOn := paths(yield, here...) && each(yield, s.places.InGiven(recorded)...) &&
			files(yield, nearby.Under(symFS, path.Join(installedDebug, recorded))...) && each(yield, s.places.Near(recorded)...)
		if !goesOn {
			return
		}
	}
	if s.buildID == "" || s.isVirtual() && s.Path != "" {
		return
	}
	for _, tree := range slices.Concat(s.places.Given, s.places.Around) {
		if !files(yield, s.symbolizer.withBuildID(tree, s.buildID)...) {
			return
		}
	}
}

// debugNames are the names that a separate debug file has beside its binary.
func (s *search) debugNames() iter.Seq[string] {
	if s.isVirtual() {
		return slices.Values([]string(nil))
	}
	base := model.BaseName(s.Path)
	names := []string{base + ".debug", base + ".dSYM/Contents/Resources/DWARF/" + base}
	if s.code != nil && s.code.link.name != "" {
		link := model.BaseName(s.code.link.name)
		names = append(names, link, ".debug/"+link)
	}
	return slices.Values(names)
}

// consider takes from some files what the search still lacks.
func (s *search) consider(match nearby.Match) {
	var fitting []*object
	for _, file := range match {
		objects, err := s.symbolizer.objectsOf(file)
		if err != nil && !errors.Is(err, errNoBinary) {
			s.doubt(file.Path + " was not used: " + err.Error())
		}
		before := len(fitting)
		for _, o := range objects {
			if s.fits(o) {
				fitting = append(fitting, o)
			}
		}
		if len(objects) > 0 && len(fitting) == before {
			s.doubt(file.Path + " was not used: it is not the recorded build " + s.buildID)
		}
	}
	if other := slices.IndexFunc(fitting, func(o *object) bool { return o.buildID != fitting[0].buildID || o.buildID == "" && o != fitting[0] }); other >= 0 {
		s.doubt(fitting[0].file.Path + " was not used: " + fitting[other].file.Path + " fits as well, and the profile has no build id to choose by")
		return
	}
	for _, o := range fitting {
		s.buildID = o.buildID
		if s.code == nil && o.hasCode {
			s.code = o
		}
		if s.symbols == nil && o.hasSymbols {
			s.symbols = o
		}
		if s.debug == nil && o.hasDWARF {
			s.debug = o
		}
	}
}

func (s *search) doubt(text string) {
	const most = 3
	if len(s.doubts) < most && !slices.Contains(s.doubts, text) {
		s.doubts = append(s.doubts, text)
	}
}

func (s *search) fits(o *object) bool {
	switch {
	case s.buildID != "":
		return SameBuild(s.buildID, o.buildID)
	case cmp.Or(s.code, s.symbols, s.debug) == nil:
		return true
	}
	return s.code != nil && s.code.link.name != "" && s.symbolizer.checksumOf(o) == s.code.link.checksum
}

// checksumOf is what ties a debug file to a binary that has no build id.
func (s *Symbolizer) checksumOf(o *object) uint32 {
	return memoized(&s.mutex, s.checksums, mostFiles, o.file.ID, sync.OnceValue(func() uint32 {
		sum := crc32.NewIEEE()
		if content, err := o.file.Open(); err == nil {
			defer content.Close()
			_, _ = io.Copy(sum, content) // a part has another sum
		}
		return sum.Sum32()
	}))()
}

// supplement finds the file in which dwz keeps what several debug files share, such as names.
func (s *search) supplement() *debugInfo {
	if s.debug == nil || s.debug.supplement.buildID == "" {
		return nil
	}
	link := s.debug.supplement
	if !path.IsAbs(link.name) {
		link.name = path.Join(filepath.ToSlash(filepath.Dir(s.debug.file.Path)), link.name)
	}
	shared := &search{Namer: s.Namer, Module: Module{Path: link.name}, buildID: link.buildID}
	for _, candidates := range []iter.Seq[nearby.Match]{shared.binaries, shared.debugFiles} {
		for match := range candidates {
			shared.consider(match)
			if shared.debug != nil {
				return s.symbolizer.contentsOf(shared.debug).debug
			}
		}
	}
	shared.fetch(debugKind)
	if shared.debug != nil {
		return s.symbolizer.contentsOf(shared.debug).debug
	}
	s.builder.Warnf("inlined functions of %s may be missing: its debug file needs %s", s.Path, link.name)
	return nil
}

// isHex keeps a profile's build id from naming a path of its own choice.
func isHex(id string) bool { return len(id) > 2 && strings.Trim(id, "0123456789abcdefABCDEF") == "" }

// PerfCache returns where perf record keeps its copy of a file, or "".
func PerfCache(buildID, name string) string {
	home, err := os.UserHomeDir()
	if err != nil || !isHex(buildID) {
		return ""
	}
	return filepath.Join(home, ".debug", ".build-id", buildID[:2], buildID[2:], name)
}
