package export

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"

	"flamebook/model/query"
	"flamebook/model/view"
)

// eachRow visits a job for each row of the working set, with the name of its file.
func (j *job) eachRow(engine *query.Engine, visit func(name string, row *job) error) error {
	c, state, rows := j.Lens.Collection, j.State, j.Table.Working
	if state.Mode != view.Compare {
		state.Mode = view.Step
	}
	if j.Format.Name == gridFormat {
		return errors.New("the grid is one table, and has no file for each row")
	}
	if !j.Format.anyMeasure || j.Comparing() {
		rows = j.Having(rows)
		if len(rows) < len(j.Table.Working) {
			j.notef("those without %s were left out", state.Measure)
		}
	}
	if len(rows) == 0 {
		return cmp.Or(j.Vacancy(), errors.New("there is no entry to export"))
	}
	names := namer{extension: j.Format.Extensions[0], taken: map[string]bool{}}
	if len(c.Sources) == 1 {
		names.prefix = c.Sources[0].Name + "/"
	}
	for position, row := range rows {
		answer, err := engine.Ask(j.ctx, c, state.Show(row.Key, position))
		if err == nil {
			err = visit(names.next(row.Key), &job{answer, j.Options, j.ctx, j.notes})
		}
		if err != nil {
			return fmt.Errorf("%s: %w", row.Key, err)
		}
	}
	return nil
}

// A namer turns row keys into file names that are safe and distinct on every system.
type namer struct {
	prefix, extension string
	taken             map[string]bool
}

var (
	unsafeInName   = regexp.MustCompile(`[\pC\\:*?"<>|]|^[. ]+|[. ]+$`)
	deviceName     = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
	inputExtension = regexp.MustCompile(`(?i)(\.(pb|gz|zst|xz|bz2|json|pprof|prof|folded|collapsed|txt|cpuprofile|heapsnapshot|heapprofile))+(#|~|$)`)
)

func (n namer) next(key string) string {
	const longest = 180
	parts := strings.Split(strings.TrimPrefix(key, n.prefix), "/")
	last := &parts[len(parts)-1]
	*last = inputExtension.ReplaceAllString(*last, "$3")
	for i, part := range parts {
		part = unsafeInName.ReplaceAllString(strings.ToValidUTF8(part[:min(len(part), longest)], ""), "_")
		parts[i] = strings.ReplaceAll(part, "..", "__")
		if part == "" || deviceName.MatchString(part) {
			parts[i] = "_" + parts[i]
		}
	}
	stem := strings.Join(parts, "/")
	name := stem + n.extension
	for repeat := 2; n.taken[strings.ToLower(name)]; repeat++ {
		name = fmt.Sprintf("%s~%d%s", stem, repeat, n.extension)
	}
	n.taken[strings.ToLower(name)] = true
	return name
}

// FileName suggests a name for the export of one row or collection.
func FileName(label string, format *Format) string {
	return namer{extension: format.Extensions[0], taken: map[string]bool{}}.next(strings.ReplaceAll(label, "/", "-"))
}

// IsArchive reports whether a path's extension makes Each write an archive.
func IsArchive(path string) bool { return archiveKind(path) != "" }

func archiveKind(path string) string {
	for _, extension := range []string{".zip", ".tar.gz", ".tgz", ".tar.zst", ".tar"} {
		if strings.HasSuffix(strings.ToLower(path), extension) {
			return extension
		}
	}
	return ""
}

// archiveTime is that of every member, so that the same export gives the same bytes.
var archiveTime = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func (j *job) writeArchive(w io.Writer, engine *query.Engine, kind string) (err error) {
	var compressor io.WriteCloser
	switch kind {
	case ".zip":
		return j.writeZip(w, engine)
	case ".tar":
		return j.writeTar(w, engine)
	case ".tar.zst":
		compressor, err = zstd.NewWriter(w)
		if err != nil {
			return err
		}
	default:
		compressor = gzip.NewWriter(w)
	}
	return cmp.Or(j.writeTar(compressor, engine), compressor.Close())
}

func (j *job) writeZip(w io.Writer, engine *query.Engine) error {
	archive := zip.NewWriter(w)
	err := j.eachRow(engine, func(name string, row *job) error {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: archiveTime})
		if err != nil {
			return err
		}
		return row.run(file)
	})
	return cmp.Or(err, archive.Close())
}

func (j *job) writeTar(w io.Writer, engine *query.Engine) error {
	archive := tar.NewWriter(w)
	var file bytes.Buffer
	err := j.eachRow(engine, func(name string, row *job) error {
		file.Reset()
		if err := row.run(&file); err != nil {
			return err
		}
		if err := archive.WriteHeader(&tar.Header{Name: name, Size: int64(file.Len()), Mode: 0o644, ModTime: archiveTime}); err != nil {
			return err
		}
		_, err := file.WriteTo(archive)
		return err
	})
	return cmp.Or(err, archive.Close())
}
