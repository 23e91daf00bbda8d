// Package source finds the text of a function: its file on this machine, where it begins and
// ends in that, and which of its lines are those of another version.
package source

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/charset"
	"flamebook/model/internal/lazy"
)

// largest keeps a profile from having something huge read, and mostListed bounds a folder's index.
const largest, mostListed = 16 << 20, 500_000

// Read returns a regular file on disk.
func Read(name string) (model.SourceFile, bool) {
	// On Windows, such a path would reach out to the host that a profile named.
	if strings.HasPrefix(name, `\\`) || strings.HasPrefix(name, "//") {
		return model.SourceFile{}, false
	}
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > largest || info.Size() == 0 {
		return model.SourceFile{}, false
	}
	text, err := os.ReadFile(name)
	return model.SourceFile{Place: name, OnDisk: true, Text: text}, err == nil
}

// Lines decodes a file's text.
func Lines(file model.SourceFile) []string {
	text, _ := charset.NewDecoder().Bytes(file.Text) // it replaces what is invalid, and never fails
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(strings.ToValidUTF8(string(text), "\uFFFD"), "\r\n", "\n"), "\n"), "\n")
}

// Index has the paths below some folders by their file names.
type Index map[string][]string

// NewIndex lists folders, but for the hidden ones inside them.
func NewIndex(ctx context.Context, folders []string) (Index, error) {
	index, count := Index{}, 0
	for _, folder := range folders {
		root := folder + string(filepath.Separator) // which follows a link
		_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case ctx.Err() != nil || count >= mostListed:
				return fs.SkipAll
			case err != nil: // what cannot be listed has no sources
			case !entry.IsDir():
				index[entry.Name()], count = append(index[entry.Name()], name), count+1
			case name != root && strings.HasPrefix(entry.Name(), "."):
				return fs.SkipDir
			}
			return nil
		})
	}
	return index, ctx.Err()
}

func parts(name string) []string {
	return strings.Split(path.Clean(strings.ReplaceAll(name, `\`, "/")), "/")
}

// SharedEnd counts the elements that two paths end in alike.
func SharedEnd(a, b string) (count int) {
	for x, y := parts(a), parts(b); count < min(len(x), len(y)) && x[len(x)-1-count] == y[len(y)-1-count]; {
		count++
	}
	return count
}

// EndingLike returns the paths with a recorded one's file name, those that share most of its end first.
func (x Index) EndingLike(recorded string) []string {
	return slices.SortedStableFunc(slices.Values(x[model.BaseName(recorded)]), func(a, b string) int {
		return cmp.Or(SharedEnd(b, recorded)-SharedEnd(a, recorded), len(a)-len(b))
	})
}

var capital = lazy.Regexp(`[A-Z]`)

// InGo returns where a file of Go's library or of a module would be on this machine. A
// program built with -trimpath names them from GOROOT/src and from the module cache.
func InGo(recorded string) (names []string) {
	if extension := path.Ext(recorded); extension != ".go" && extension != ".s" {
		return nil
	}
	if _, inCache, found := strings.Cut(recorded, "/pkg/mod/"); found {
		names = append(names, under(moduleCache(), inCache))
	} else if module, rest, found := strings.Cut(recorded, "@"); found {
		version, file, _ := strings.Cut(rest, "/")
		escaped := capital().ReplaceAllStringFunc(module+"@"+version, func(letter string) string { return "!" + strings.ToLower(letter) })
		names = append(names, under(moduleCache(), escaped+"/"+file))
	}
	root := goRoot()
	for rest, more := recorded, true; more; _, rest, more = strings.Cut(rest, "/src/") {
		names = append(names, under(root, "src/"+rest))
	}
	return names
}

func under(folder, name string) string {
	if folder == "" {
		return ""
	}
	return filepath.Join(folder, filepath.FromSlash(path.Clean("/"+name)))
}

func goRoot() string {
	program, err := exec.LookPath("go")
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if root := os.Getenv("GOROOT"); root != "" || err != nil {
		return root
	}
	return filepath.Dir(filepath.Dir(program))
}

func moduleCache() string {
	home, _ := os.UserHomeDir() // without one, nothing is found
	paths := append(filepath.SplitList(os.Getenv("GOPATH")), under(home, "go"))
	return cmp.Or(os.Getenv("GOMODCACHE"), under(paths[0], "pkg/mod"))
}
