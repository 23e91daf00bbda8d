package export

import (
	"bytes"
	"compress/gzip"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"slices"

	"flamebook/model"
	"flamebook/model/paint"
	"flamebook/model/query"
)

//go:embed page
var pageFiles embed.FS

// The sizes of a page's data, once unpacked.
const (
	// heavyPage takes a browser seconds, and more memory than a phone may have.
	heavyPage = 32 << 20
	// largestPage is just under the longest string that Chromium can hold.
	largestPage = 500 << 20
)

// pageText is what the templates of a page are filled with.
type pageText struct {
	Title, Purpose, Warning string
	Facts                   []fact
	Picture, Data           template.HTML
	Style                   template.CSS
	Script                  template.JS

	// The rest is only for a flamegraph.
	Terms     query.Terms
	Direction string
	Compares  bool
	Findings  []pageFinding
	Checked   []string
}

// writePage writes a page that needs nothing else: a template, its scripts in order, and their data.
func writePage[Data page | chartPage](w io.Writer, j *job, text pageText, data Data, markup string, scripts ...string) error {
	unpacked, err := json.Marshal(data)
	if err != nil {
		return err
	}
	text.Warning, err = pageWarning(len(unpacked))
	if err != nil {
		return err
	}
	if text.Warning != "" {
		j.notef("the page is so large that it asks before it opens; %s", smallerPage)
	}
	pic, err := j.picture()
	if err != nil {
		return err
	}
	text.Title, text.Facts = OneLine(query.Name(j.Lens.Collection)), newCaption(j.Answer).facts()
	text.Picture, text.Data = template.HTML(pic.svg(false)), template.HTML(pack(unpacked))
	text.Style = template.CSS(joinedPageFiles("page.css"))
	text.Script = template.JS(joinedPageFiles(slices.Concat([]string{"figures.js", "common.js"}, scripts)...))
	return template.Must(template.ParseFS(pageFiles, "page/"+markup, "page/common.html")).Execute(w, text)
}

const smallerPage = "fewer rows, grouped rows or a frame filter make a smaller one"

// pageWarning returns what a reader is told before a page's data is unpacked. It fails if no browser could do that.
func pageWarning(size int) (string, error) {
	inWords := model.HumanFloat(float64(size), model.Bytes)
	switch {
	case size > largestPage:
		return "", fmt.Errorf("the page would hold %s of data, which a browser cannot open; %s", inWords, smallerPage)
	case size > heavyPage:
		return fmt.Sprintf("This page holds %s of data. It takes a while to open, and may be too much for a phone.", inWords), nil
	}
	return "", nil
}

// pack returns gzip as base64, in which no name can end a script.
func pack(data []byte) string {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(data) // a buffer takes everything
	_ = packer.Close()
	return base64.StdEncoding.EncodeToString(packed.Bytes())
}

func joinedPageFiles(names ...string) string {
	var joined []byte
	for _, name := range names {
		content, _ := fs.ReadFile(pageFiles, "page/"+name) // it is embedded
		joined = append(joined, content...)
	}
	return string(joined)
}

// pageFunctions has a list for each property of a page's functions, which packs better than a list of objects.
type pageFunctions struct {
	Names      []string   `json:"names"`
	Qualifiers []string   `json:"qualifiers"`
	Places     []string   `json:"places"`
	Shorter    [][]string `json:"shorter"`
	// Colors are indexes of Palette, which has the light theme's colour and the dark one's.
	Colors  []int       `json:"colors"`
	Palette [][2]string `json:"palette"`

	collection *model.Collection
	indexes    map[model.FunctionID]int
	colors     map[[2]string]int
}

func newPageFunctions(c *model.Collection) *pageFunctions {
	return &pageFunctions{Names: []string{}, collection: c, indexes: map[model.FunctionID]int{}, colors: map[[2]string]int{}}
}

// index adds a function if it is new.
func (p *pageFunctions) index(id model.FunctionID) int {
	if index, known := p.indexes[id]; known {
		return index
	}
	f := p.collection.Function(id)
	colors := [2]string{paint.Hex(paint.Light.Frame(f)), paint.Hex(paint.Dark.Frame(f))}
	if _, known := p.colors[colors]; !known {
		p.colors[colors], p.Palette = len(p.Palette), append(p.Palette, colors)
	}
	p.indexes[id] = len(p.Names)
	p.Names, p.Qualifiers = append(p.Names, f.Name), append(p.Qualifiers, f.Qualifier)
	p.Places, p.Colors = append(p.Places, f.Place()), append(p.Colors, p.colors[colors])
	p.Shorter = append(p.Shorter, paint.Shortenings(f.Name)[1:])
	return p.indexes[id]
}
