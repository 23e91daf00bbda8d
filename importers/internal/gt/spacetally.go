package gt

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/stored"
	"flamebook/model"
)

// SpaceTally is what the instances and the code of each class take up.
var SpaceTally = member.Format{
	Name: "gt-space-tally", Sniff: sniffSpaceTally, Read: readSpaceTally, UsuallyStored: true,
	Report: &member.ReportType{Alias: "gtSpaceTallyReport", Class: "GtSpaceTallyReport", Pattern: "space-tally", Extension: ".ston"},
}

var (
	taggedMap     = lazy.Regexp(`^[A-Z]\w*\s*\{`)
	spaceTallyKey = lazy.Regexp(`#spaceTally\s*:`)
)

func sniffSpaceTally(m *member.Member) bool {
	head := bytes.TrimSpace(m.TextHead())
	return taggedMap().Match(head) && spaceTallyKey().Match(head)
}

func readSpaceTally(m *member.Member, b *model.Builder) error {
	d, err := parseSTON(m.Text(), m.Limits, "detailsPerSpace")
	if err != nil {
		return err
	}
	results := d.at(d.root, "spaceTally", "results")
	items, found := d.elements(cmp.Or(d.at(results, "items"), results))
	if !found {
		return errors.New("the space tally has no list of results")
	}
	entry := b.Entry("")
	entry.Label, entry.Default = "Space tally", "instance_space"
	entry.Origin.Frames, entry.Origin.Facts = model.ClassFrames, statisticsOf(d)
	track := entry.Track(model.Measure{Name: "instance_space", Unit: model.Bytes}, model.Measure{Name: "instances"}, model.Measure{Name: "code_space", Unit: model.Bytes})
	packages, classes := map[string]bool{}, int64(0)
	for i, slot := range items {
		if err := cmp.Or(b.Err(), m.Context.Err()); err != nil {
			return err
		}
		item, ok := readItem(d, slot.value)
		if !ok {
			b.Partialf("item %d is not a class with whole numbers for its sizes, and was left out", i+1)
			continue
		}
		packages[item.pkg], classes = true, classes+1
		track.Add(push(b, push(b, 0, item.pkg), item.class), item.values[:]...)
	}
	if classes == 0 && len(items) > 0 {
		return errors.New("none of the space tally's results was understood")
	}
	entry.Set("classes", known(classes).in(model.Count))
	entry.Set("packages", known(int64(len(packages))).in(model.Count))
	describeSpaceTally(entry, d)
	return nil
}

type spaceItem struct {
	pkg, class string
	values     [3]int64
}

func readItem(d *stonDocument, v stonValue) (item spaceItem, ok bool) {
	const mostSlots = 100 // one huge object could be referred to over and over
	if slots, _ := d.elements(v); len(slots) > mostSlots {
		return item, false
	}
	item.class, item.pkg = d.wrapped(d.at(v, "analyzedClassName")), cmp.Or(d.wrapped(d.at(v, "analyzedPackageName")), "(no package)")
	for i, key := range [...]string{"spaceForInstances", "instanceCount", "codeSize"} {
		value := d.at(v, key)
		item.values[i] = value.figure().value
		if value.kind != stonInteger && value.kind != stonNil {
			return item, false
		}
	}
	if strings.HasSuffix(item.class, " class") {
		item.values[2] = 0 // a class's code size includes that of its metaclass
	}
	return item, item.class != ""
}

func describeSpaceTally(entry *model.Draft, d *stonDocument) {
	entry.Set(model.TimeColumn, model.TimeValue(parseTime(d.wrapped(d.at(d.root, "timestamp")))))
	memory := d.at(d.root, "vmStatisticsReport", "memoryStatisticsReport")
	entry.Set("vm_memory", d.at(memory, "memorySize").figure().in(model.Bytes))
	entry.Set("vm_old_space", d.at(memory, "oldSpaceSize").figure().in(model.Bytes))
	entry.Set("vm_free", d.at(memory, "freeSize").figure().in(model.Bytes))

	from, uid := origin{image: map[string]string{}}, d.at(d.root, "reportUid")
	if hex := d.wrapped(cmp.Or(d.at(uid, "uuidData"), uid)); len(hex) == 32 {
		from.uid = strings.Join([]string{hex[:8], hex[8:12], hex[12:16], hex[16:20], hex[20:]}, "-")
	}
	for _, names := range stored.ImageColumns {
		from.image[names.Key] = d.text(d.at(d.root, "imageData", names.Key))
	}
	from.describe(entry)
}

// statisticsOf lists what the virtual machine said of itself when the tally was taken.
func statisticsOf(d *stonDocument) (lists []model.FactList) {
	statistics := d.at(d.root, "vmStatisticsReport")
	add := func(title string, facts ...model.Fact) {
		facts = slices.DeleteFunc(facts, func(f model.Fact) bool { return f.Value.Kind() == model.Empty })
		if len(facts) > 0 {
			lists = append(lists, model.FactList{Title: title, Facts: facts})
		}
	}
	size := func(name, key string) model.Fact {
		return model.Fact{Name: name, Value: d.at(statistics, "memoryStatisticsReport", key).figure().in(model.Bytes)}
	}
	add("The virtual machine's memory", size("in all", "memorySize"), size("old space", "oldSpaceSize"), size("young space", "youngSpaceSize"), size("free", "freeSize"))

	// Glamorous Toolkit misspells this slot, and may come to mend it.
	collector := cmp.Or(d.at(statistics, "gargabeCollectionReport"), d.at(statistics, "garbageCollectionReport"))
	add("Since it started",
		model.Fact{Name: "time", Value: milliseconds(d.at(statistics, "upTime").figure())},
		model.Fact{Name: "full collections", Value: d.at(collector, "fullGCs").figure().in(model.Count)},
		model.Fact{Name: "in full collections", Value: milliseconds(d.at(collector, "fullGCTime").figure())},
		model.Fact{Name: "scavenges", Value: d.at(collector, "incrGCs").figure().in(model.Count)},
		model.Fact{Name: "in scavenges", Value: milliseconds(d.at(collector, "incrGCTime").figure())},
		model.Fact{Name: "tenured objects", Value: d.at(collector, "tenureCount").figure().in(model.Count)})
	return lists
}
