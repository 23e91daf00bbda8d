package pprof

import (
	"bufio"
	"bytes"
	"hash/maphash"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/wire"
	"flamebook/model"
)

// condenser copies a profile without the samples that repeat an earlier one.
type condenser struct {
	data    []byte
	samples []repeatedSample
	byHash  map[uint64]int // into samples
	latest  int
	fields  int64 // that were copied
}

type repeatedSample struct {
	message extent
	times   int64
}

// readCondensed returns a profile whose equal samples are added up, so that memory follows what
// is distinct, and the size that it had.
func readCondensed(m *member.Member) (data []byte, size int, err error) {
	if m.Whole {
		data, err = m.Bytes()
		return data, len(data), err
	}
	const blockSize = 64 << 10
	input, c := bufio.NewReaderSize(m, blockSize), condenser{byHash: map[uint64]int{}}
	for {
		block, _ := input.Peek(blockSize) // the member gives its error again below
		taken, _ := input.Discard(c.take(block))
		if int64(len(c.data)) > m.Limits.Decodable() {
			return nil, 0, m.Limits.TooLargeWhole()
		}
		if taken == 0 {
			break
		}
		size += taken
	}
	// What remains begins with a very long field, or with damage for the decoder to name.
	rest, err := member.ReadAll(input, m.Limits)
	if err != nil {
		return nil, 0, err
	}
	taken := c.take(rest)
	c.data = append(c.data, rest[taken:]...)
	const bytesPerField = 128 // in the decoder's tables
	if err := limit.CheckMemory(bytesPerField * (c.fields + int64(len(c.samples)))); err != nil {
		return nil, 0, err
	}
	data, err = c.addedUp()
	return data, size + len(rest), err
}

// take copies the whole fields at the start of a block, and returns their length.
func (c *condenser) take(block []byte) (taken int) {
	for fields := wire.Read(block); fields.Next(); taken = fields.Offset() {
		isSample := fields.Number == sampleField && fields.IsBytes()
		if isSample {
			c.addSample(block[taken:fields.Offset()], fields.Bytes())
		} else {
			c.data = append(c.data, block[taken:fields.Offset()]...)
			c.fields++
		}
	}
	return taken
}

func (c *condenser) addSample(field, message []byte) {
	if !c.latestIs(message) {
		hash := maphash.Bytes(seeds[0], message)
		c.latest = c.byHash[hash]
		if !c.latestIs(message) {
			c.data, c.latest = append(c.data, field...), len(c.samples)
			c.samples = append(c.samples, repeatedSample{message: extent{len(c.data) - len(message), len(c.data)}})
			c.byHash[hash] = c.latest
		}
	}
	c.samples[c.latest].times++
}

func (c *condenser) latestIs(message []byte) bool {
	return len(c.samples) > 0 && bytes.Equal(message, c.message(c.samples[c.latest]))
}

func (c *condenser) message(sample repeatedSample) []byte {
	return c.data[sample.message.start:sample.message.end]
}

// addedUp returns the data with one more sample for all the repeats of each.
func (c *condenser) addedUp() ([]byte, error) {
	var repeats []byte
	for _, sample := range c.samples {
		if sample.times == 1 {
			continue
		}
		message, err := scaled(c.message(sample), sample.times-1)
		if err != nil {
			return nil, err
		}
		repeats = protowire.AppendBytes(protowire.AppendTag(repeats, sampleField, protowire.BytesType), message)
	}
	if repeats == nil {
		return c.data, nil
	}
	return slices.Concat(repeats, c.data), nil
}

// scaled returns a sample with its values multiplied.
func scaled(sample []byte, times int64) (message []byte, err error) {
	for start, fields := 0, wire.Read(sample); fields.Next(); start = fields.Offset() {
		if fields.Number != valueField {
			message = append(message, sample[start:fields.Offset()]...)
			continue
		}
		for _, value := range fields.Uints(nil) {
			product := int64(value) * times
			if product/times != int64(value) {
				return nil, model.ErrOverflow
			}
			message = protowire.AppendVarint(protowire.AppendTag(message, valueField, protowire.VarintType), uint64(product))
		}
	}
	return message, nil
}
