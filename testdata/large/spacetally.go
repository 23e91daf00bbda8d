package large

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
)

// SpaceTally writes a store of one space tally whose STON unpacks to about so many bytes,
// and returns the path of that gzipped file. As in a large image, 100 MB are some 25,000
// classes, mostly lists of object sizes, and pack to about 3 MB.
func SpaceTally(folder string, unpacked int64) (file string, err error) {
	const id, name = "20260101T000000Z-0000abcd", "space-tally.ston.gz"
	var packed bytes.Buffer
	packer, random := gzip.NewWriter(&packed), rand.New(rand.NewPCG(8, 1))
	text := []byte("GtSpaceTallyReport{#timestamp:DateAndTime['2026-01-01T00:00:00+00:00'],#spaceTally:GtSpaceTally{#results:GtSpaceTallyItemsGroup{#items:[")
	for class, written := 0, int64(0); written < unpacked && err == nil; class++ {
		if class > 0 {
			text = append(text[:0], ',')
		}
		text = appendTallyItem(text, random, class)
		written += int64(len(text))
		_, err = packer.Write(text)
	}
	_, ending := packer.Write([]byte("]}}}"))
	meta := fmt.Appendf(nil, `{"__schema":"4.1","__type":"gtReportMetadata","formatVersion":1,"reportType":"space-tally",
"reportAlias":"gtSpaceTallyReport","storageId":%q,`, id)
	if err := errors.Join(err, ending, packer.Close()); err != nil {
		return "", err
	}
	meta = fmt.Appendf(meta, `"files":[{"name":%q,"numberOfBytes":%d}]}`, name, packed.Len())
	folder = filepath.Join(folder, "space-tally", "2026-01-01", id)
	file = filepath.Join(folder, name)
	return file, errors.Join(os.MkdirAll(folder, 0o777), os.WriteFile(file, packed.Bytes(), 0o666), os.WriteFile(filepath.Join(folder, "meta.json"), meta, 0o666))
}

func appendTallyItem(text []byte, random *rand.Rand, class int) []byte {
	const spaces, mostSizes, classesInPackage = 3, 370, 20
	var instances, space int64
	var details []byte
	for spaceType := range spaces {
		var objects, total int64
		var sizes []byte
		for i := range random.Int64N(mostSizes) {
			size, count := 16+8*i, int64(1)
			if random.IntN(100) == 0 {
				count += random.Int64N(5000)
			}
			objects, total = objects+count, total+count*size
			sizes = append(strconv.AppendInt(append(strconv.AppendInt(sizes, size, 10), ':'), count, 10), ',')
		}
		instances, space = instances+objects, space+total
		details = fmt.Appendf(details, "GtObjectMemoryTallyDetails{#spaceType:%d,#amountOfObjects:%d,#totalByteSize:%d,#byteSizeDetails:[%s]},",
			spaceType, objects, total, bytes.TrimSuffix(sizes, []byte(",")))
	}
	return fmt.Appendf(text, "GtSpaceTallyItem{#analyzedPackageName:#Shop-Part%d,#codeSize:%d,#analyzedClassName:#ShopClass%d,#instanceCount:%d,#spaceForInstances:%d,#detailsPerSpace:[%s]}",
		class/classesInPackage, random.IntN(30_000), class, instances, space, bytes.TrimSuffix(details, []byte(",")))
}
