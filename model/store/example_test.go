package store_test

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime/pprof"

	"flamebook/model/store"
)

func Example() {
	folder, err := os.MkdirTemp("", "store")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)

	var profile bytes.Buffer
	if err := pprof.Lookup("heap").WriteTo(&profile, 0); err != nil {
		log.Fatal(err)
	}
	report := store.NewReport("heap", profile.Bytes())
	report.Machine = "web-1"
	if err := report.Save(folder); err != nil {
		log.Fatal(err)
	}

	data, err := os.ReadFile(filepath.Join(folder, report.Folder(), store.MetaName))
	if err != nil {
		log.Fatal(err)
	}
	meta, _, err := store.ParseMeta(data)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(meta.Type, meta.Machine, meta.Files[0].Name)
	// Output: pprof-heap web-1 pprof-heap.pb.gz
}
