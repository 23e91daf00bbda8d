package otlp

import (
	"bytes"
	"io"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"

	"flamebook/importers/internal/shared/member"
)

const lengthSize = 4

var zstdMagic = []byte("\x28\xb5\x2f\xfd")

func sniff(m *member.Member) bool { return isFramed(m) || isMessage(m.Head) || isJSON(m) }

func isJSON(m *member.Member) bool {
	return m.HasJSON("resourceProfiles") || m.HasJSON("resource_profiles") || m.HasJSON("dictionary.mappingTable", "dictionary.locationTable")
}

func isFramed(m *member.Member) bool {
	const longestFirstByte = 8 // of a length of 128 MiB
	if len(m.Head) < lengthSize || m.Head[0] > longestFirstByte {
		return false
	}
	first := m.Head[lengthSize:]
	if bytes.HasPrefix(first, zstdMagic) {
		inflated := m.Limits.Unzstd(bytes.NewReader(first))
		defer inflated.Close()
		first, _ = io.ReadAll(io.LimitReader(inflated, 64<<10)) // the head may end within it
	}
	return isMessage(first) || bytes.HasPrefix(first, []byte(`{"resourceProfiles"`)) || bytes.HasPrefix(first, []byte(`{"dictionary"`))
}

// isMessage tells profiles from a pprof, a Perfetto trace and OpenTelemetry's other signals,
// which all begin with the same tags.
func isMessage(head []byte) bool {
	for number, content := range nested(head) {
		switch {
		case number == dictionaryField:
			return isDictionary(content)
		case number != resourcesField:
			return false
		case hasProfile(content):
			return true
		}
	}
	return false
}

// isDictionary wants tables whose first entry is empty, and whose next is not.
func isDictionary(content []byte) bool {
	entries := 0
	for number, entry := range nested(content) {
		if number > stackTable || entries == 0 && len(bytes.Trim(entry, "\x00\x08\x10\x12\x18\x20")) > 0 {
			return false
		}
		entries++
	}
	return entries >= stackTable
}

func hasProfile(resource []byte) bool {
	for number, scope := range nested(resource) {
		for inner, profile := range nested(scope) {
			if number == 2 && inner == 2 {
				return hasSampleType(profile)
			}
		}
	}
	return false
}

func hasSampleType(profile []byte) bool {
	const typeTag, longest = 0x08, 14
	for number, content := range nested(profile) {
		if number == 1 {
			return len(content) > 0 && len(content) <= longest && content[0] == typeTag
		}
	}
	return false
}

// nested visits the fields that have a length, of a message that may be cut anywhere.
func nested(data []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for len(data) > 0 {
			number, kind, n := protowire.ConsumeTag(data)
			if n < 0 || kind == protowire.StartGroupType {
				return
			}
			data = data[n:]
			if kind != protowire.BytesType {
				n = protowire.ConsumeFieldValue(number, kind, data)
				if n < 0 {
					return
				}
				data = data[n:]
				continue
			}
			length, n := protowire.ConsumeVarint(data)
			if n < 0 {
				return
			}
			end := n + int(min(length, uint64(len(data)-n)))
			if !yield(int(number), data[n:end]) {
				return
			}
			data = data[end:]
		}
	}
}
