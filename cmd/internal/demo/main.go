// Demo records the built-in collection. It runs a small shop as several hosts in two
// versions, each in a process of its own, and packs their CPU and heap profiles.
//
// Version 2 sorts search results slowly, and one host checks every session's password anew.
package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/pprof"

	"github.com/google/pprof/profile"
	"github.com/klauspost/compress/gzip"
)

const (
	hosts    = 8
	sickHost = 5
	requests = 9000
)

func main() {
	output := flag.String("o", "demo.tar.gz", "the archive to write")
	version := flag.Int("version", 0, "be one host in this version, and write its profiles into the folder -o")
	host := flag.Int("host", 0, "which host to be")
	flag.Parse()
	var err error
	if *version == 0 {
		err = recordFleet(*output)
	} else {
		err = recordHost(*output, *version, *host)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func recordFleet(output string) error {
	folder, err := os.MkdirTemp("", "demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	// The versions take turns, so that a machine which warms up does not favour one.
	for host := 1; host <= hosts; host++ {
		for version := 1; version <= 2; version++ {
			run := exec.Command(os.Args[0], "-o", folder, "-version", fmt.Sprint(version), "-host", fmt.Sprint(host))
			run.Env = append(os.Environ(), "GODEBUG=asyncpreemptoff=1") // in a virtual machine, those signals would top the profile
			run.Stderr = os.Stderr
			if err := run.Run(); err != nil {
				return fmt.Errorf("host %d failed in version %d", host, version)
			}
		}
	}
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	if err := cmp.Or(pack(compressor, folder), compressor.Close()); err != nil {
		return err
	}
	return os.WriteFile(output, packed.Bytes(), 0o644)
}

// pack archives a folder, without the owners of its files.
func pack(w io.Writer, folder string) error {
	archive := tar.NewWriter(w)
	files, _ := filepath.Glob(filepath.Join(folder, "*", "*", "*")) // the pattern is valid
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if err := archive.WriteHeader(&tar.Header{Name: filepath.ToSlash(file[len(folder)+1:]), Size: int64(len(data)), Mode: 0o644}); err != nil {
			return err
		}
		if _, err := archive.Write(data); err != nil {
			return err
		}
	}
	return archive.Close()
}

func recordHost(folder string, version, host int) error {
	runtime.MemProfileRate = 32 << 10
	shop := newShop(version, host)
	var cpu, heap bytes.Buffer
	if err := pprof.StartCPUProfile(&cpu); err != nil {
		return err
	}
	served := make(chan struct{})
	go shop.serve(requests, served)
	<-served
	pprof.StopCPUProfile()
	runtime.GC()
	if err := pprof.WriteHeapProfile(&heap); err != nil {
		return err
	}
	runtime.KeepAlive(shop)
	name := fmt.Sprintf("v%d/host-%d.pb.gz", version, host)
	return cmp.Or(writeProfile(filepath.Join(folder, "cpu", name), &cpu), writeProfile(filepath.Join(folder, "heap", name), &heap))
}

// writeProfile saves a profile, without the program's path on the recording machine.
func writeProfile(path string, recorded io.Reader) error {
	p, err := profile.Parse(recorded)
	if err != nil {
		return err
	}
	p.Mapping[0].File = "shop"
	var file bytes.Buffer
	if err := cmp.Or(p.Write(&file), os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o644)
}
