package export

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"

	"flamebook/model/heap"
)

const gexfHeader = `<?xml version="1.0" encoding="UTF-8"?>
<gexf version="1.2" xmlns="http://www.gexf.net/1.2draft">
<meta><creator>Flamebook</creator></meta>
<graph defaultedgetype="directed">
<attributes class="node">
<attribute id="name" title="name" type="string"/>
<attribute id="type" title="type" type="string"/>
<attribute id="class" title="class" type="string"/>
<attribute id="memory_size" title="memory_size" type="long"/>
<attribute id="retained_size" title="retained_size" type="long"/>
</attributes>
<attributes class="edge">
<attribute id="type" title="type" type="string"/>
<attribute id="name" title="name" type="string"/>
</attributes>
`

// writeGEXF writes the source's own objects and references, without any root that was added.
func writeGEXF(w io.Writer, j *job) error {
	g, err := j.graph()
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	value := func(attribute, text string) {
		if text != "" {
			fmt.Fprintf(out, `<attvalue for="%s" value="%s"/>`, attribute, xmlText(text))
		}
	}
	own := g.Where(func(o heap.Object) bool { return !g.Added(o) && j.ctx.Err() == nil })
	fmt.Fprint(out, gexfHeader, "<nodes>\n")
	for o := range own {
		fmt.Fprintf(out, `<node id="%d" label="%s"><attvalues>`, g.ID(o), xmlText(g.Title(o)))
		value("name", g.Name(o))
		value("type", g.Type(o).Name)
		value("class", g.Class(o))
		value("memory_size", strconv.FormatInt(g.Size(o), 10))
		value("retained_size", strconv.FormatInt(g.Retained(o), 10))
		fmt.Fprint(out, "</attvalues></node>\n")
	}
	fmt.Fprint(out, "</nodes>\n<edges>\n")
	edges := 0
	for o := range own {
		for r := range g.References(o) {
			fmt.Fprintf(out, `<edge id="%d" source="%d" target="%d"><attvalues>`, edges, g.ID(o), g.ID(r.To))
			edges++
			if r.Numbered {
				r.Name = strconv.FormatUint(uint64(r.Index), 10)
			}
			value("type", r.Type.Name)
			value("name", r.Name)
			fmt.Fprint(out, "</attvalues></edge>\n")
		}
	}
	fmt.Fprint(out, "</edges>\n</graph>\n</gexf>\n")
	return out.Flush()
}

// xmlText also replaces the characters that XML 1.0 cannot hold.
func xmlText(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder does not fail
	return escaped.String()
}
