package main

import (
	"encoding/csv"
	"hash/crc32"
	"io"
	"strconv"
	"strings"
)

// runJobs is all that a batch host does.
func (s *shop) runJobs(done chan<- struct{}) {
	defer close(done)
	for range 700 {
		s.exportCatalogue()
		s.indexNames()
	}
}

func (s *shop) exportCatalogue() {
	s.packer.Reset(io.Discard)
	rows := csv.NewWriter(s.packer)
	for _, p := range s.someProducts(600) {
		must(rows.Write([]string{p.Name, strconv.Itoa(p.Price), strings.Join(p.Tags, ",")}))
	}
	rows.Flush()
	must(s.packer.Close())
}

func (s *shop) indexNames() {
	index := map[uint32][]int{}
	for i, p := range s.products {
		for start := range len(p.Name) - 2 {
			trigram := crc32.ChecksumIEEE([]byte(p.Name[start : start+3]))
			index[trigram] = append(index[trigram], i)
		}
	}
}
