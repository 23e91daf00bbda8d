package stackcount

import (
	"bytes"
	"cmp"
	"errors"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
)

// Bpftrace gives one entry for each map and each value of its keys' other parts.
var Bpftrace = member.Format{Name: "bpftrace", Sniff: sniffBpftrace, Read: readBpftrace}

var (
	stackedKey  = lazy.Regexp(`(?:\A|[\r\n])@\w*\[(?:[^\r\n]*,)? *[\r\n]+[ \t]+\S`)
	keyStart    = lazy.Regexp(`^(@\w*)\[`)
	keyEnd      = lazy.Regexp(`\]:(?: +(.*))?$`)
	kernelEntry = lazy.Regexp(`^(?:(?:0x)?ffff[0-9a-f]{12}|entry_|asm_|ret_from_|el0|secondary_startup|common_startup)`)
)

func sniffBpftrace(m *member.Member) bool {
	return bytes.Contains(m.TextHead(), []byte("@")) && stackedKey().Match(m.TextHead())
}

// A record is one key of a map.
type record struct {
	table  string
	words  []string
	stacks [][]string
	value  int64
}

type bpftrace struct {
	*rows
	current *record
	// stackless waits until it is known which maps have stacks at all.
	stackless []record
	stacked   map[string]bool
	key       maphash.Hash
	seen      map[uint64]bool
}

func readBpftrace(m *member.Member, b *model.Builder) error {
	p, lines := bpftrace{rows: newRows(b), stacked: map[string]bool{}, seen: map[uint64]bool{}}, m.Lines()
	for lines.Next() {
		p.take(strings.TrimRight(string(lines.Bytes()), " \t"))
	}
	for _, r := range p.stackless {
		if p.stacked[r.table] {
			p.add(r.row(), nil, r.value)
		} else {
			b.Warnf("left out %s, which has no stacks", r.table)
		}
	}
	var err error
	if p.current != nil {
		err = errors.New("the last record is cut short")
	}
	return m.Salvage(b, cmp.Or(lines.Err(), err), b.Entries() > 0)
}

func (p *bpftrace) take(line string) {
	if start := keyStart().FindStringSubmatch(line); start != nil {
		if p.current != nil {
			p.builder.Partialf("left out a record of %s that has no end", p.current.table)
		}
		p.current, line = &record{table: start[1]}, strings.TrimSpace(line[len(start[0]):])
		p.key.Reset()
		p.key.WriteString(start[1])
	} else if p.current == nil || line == "" {
		return
	}
	r := p.current
	if isIndented(line) {
		p.key.WriteString(line)
		r.stacks[len(r.stacks)-1] = append(r.stacks[len(r.stacks)-1], strings.TrimSpace(line))
		return
	}
	end := keyEnd().FindStringSubmatch(line)
	if end != nil {
		line = strings.TrimSuffix(line, end[0])
	}
	p.key.WriteString(line)
	for word := range strings.SplitSeq(line, ",") {
		if strings.TrimSpace(word) != "" {
			r.words = append(r.words, strings.TrimSpace(word))
		}
	}
	r.stacks = append(r.stacks, nil)
	if end != nil {
		p.finish(end[1])
	}
}

func (p *bpftrace) finish(value string) {
	r := p.current
	p.current = nil
	var err error
	r.value, err = strconv.ParseInt(value, 10, 64)
	if err != nil {
		p.builder.Warnf("left out %s, whose values are no single numbers", r.table)
		return
	}
	stacks := slices.DeleteFunc(r.stacks, func(frames []string) bool { return len(frames) == 0 })
	if len(stacks) == 0 {
		p.stackless = append(p.stackless, *r)
		return
	}
	if p.seen[p.key.Sum64()] {
		p.builder.Warnf("%s has a stack more than once; those were added up, which is right unless the map was printed again without clear()", r.table)
	}
	p.seen[p.key.Sum64()], p.stacked[r.table] = true, true
	if last := stacks[len(stacks)-1]; kernelEntry().MatchString(last[len(last)-1]) {
		slices.Reverse(stacks) // the kernel's stack goes on top, wherever the key has it
	}
	p.add(r.row(), slices.Concat(stacks...), r.value)
}

func (r *record) row() row { return row{r.table, strings.Join(r.words, ", ")} }
