package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/internal/atomicfile"
	"flamebook/model/query"
	"flamebook/model/view"
)

// Write exports to a stream, which with Each is a tar archive. Its notes are what the user
// should know about the result.
func Write(ctx context.Context, w io.Writer, c *model.Collection, state view.State, options Options) (notes []string, err error) {
	err = withJob(ctx, c, state, options, &notes, func(j *job, engine *query.Engine) error {
		if options.Each {
			return j.writeArchive(w, engine, ".tar")
		}
		return j.run(w)
	})
	return notes, err
}

// Save exports to a file, or with Each to a folder or archive. A file is replaced only
// once the new one is whole, and never if it is one of the inputs.
func Save(ctx context.Context, path string, c *model.Collection, state view.State, options Options) (notes []string, err error) {
	inputs := newInputs(c, options.Inputs)
	batch := atomicfile.Batch{Spare: inputs.include}
	write := func(path string, fill func(io.Writer) error) error {
		if inputs.include(path) {
			return fmt.Errorf("%s is one of the inputs, and was left as it is", path)
		}
		return batch.Write(ctx, path, fill)
	}
	err = withJob(ctx, c, state, options, &notes, func(j *job, engine *query.Engine) error {
		kind := archiveKind(path)
		switch {
		case !options.Each:
			j.path = path
			return write(path, j.run)
		case kind != "":
			return write(path, func(w io.Writer) error { return j.writeArchive(w, engine, kind) })
		}
		return j.eachRow(engine, func(name string, row *job) error {
			file := filepath.Join(path, filepath.FromSlash(name))
			if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
				return err
			}
			return write(file, row.run)
		})
	})
	return notes, err
}

func withJob(ctx context.Context, c *model.Collection, state view.State, options Options, notes *[]string, do func(*job, *query.Engine) error) error {
	if options.Each && options.Format == Bundle {
		return errors.New("a bundle holds the sources whole, so there is none for each row")
	}
	return model.WithinMemory(ctx, "the export", func(ctx context.Context) error {
		var engine query.Engine
		answer, err := engine.Ask(ctx, c, state)
		if err != nil {
			return err
		}
		*notes = answer.Caveats()
		return do(&job{answer, options, ctx, notes}, &engine)
	})
}

// inputs are the files that were read, which an export must never overwrite.
type inputs struct {
	collection *model.Collection
	paths      []string
}

func newInputs(c *model.Collection, others []string) inputs {
	in := inputs{c, slices.Clone(others)}
	for _, source := range c.Sources {
		in.paths = append(in.paths, source.Location)
	}
	return in
}

func (in inputs) include(path string) bool {
	target, err := os.Stat(path)
	if err != nil || !target.Mode().IsRegular() {
		return false
	}
	return slices.ContainsFunc(in.paths, func(input string) bool {
		info, err := os.Stat(input)
		return err == nil && (os.SameFile(info, target) || info.IsDir() && in.wasReadFromFolder(input, path))
	})
}

// wasReadFromFolder reports whether a file was read as part of a folder.
func (in inputs) wasReadFromFolder(folder, path string) bool {
	relative, err := filepath.Rel(resolved(folder), resolved(path))
	if err != nil || !filepath.IsLocal(relative) {
		return false
	}
	key := filepath.Base(folder) + "/" + filepath.ToSlash(relative)
	from := func(other string) bool {
		rest, is := strings.CutPrefix(other, key)
		return is && (rest == "" || strings.ContainsRune("/#~", rune(rest[0])))
	}
	return slices.ContainsFunc(in.collection.Entries, func(e *model.Entry) bool { return from(e.Key) }) ||
		slices.ContainsFunc(in.collection.Skipped, func(p model.Problem) bool { return from(p.Path) })
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	absolute, _ := filepath.Abs(path) // without a working directory, nothing was opened by a relative path
	return absolute
}
