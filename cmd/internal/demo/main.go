// Demo records the built-in collection. It runs a small shop as several hosts in two versions,
// each in a process of its own, and packs their profiles. One thing of each type is there to be found:
//
//   - Three hosts run batch jobs, and serve no requests.
//   - Version 2 sorts search results slowly.
//   - One host checks every session's password anew.
//   - On another, the warehouse stops answering, and goroutines pile up.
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
	"time"

	"github.com/google/pprof/profile"
	"github.com/klauspost/compress/gzip"
)

const (
	webHosts, batchHosts = 10, 3
	sickHost             = 5
	requests             = 9000
	// The first watchedHosts of version 2 also give a goroutine profile for each round. The
	// rounds take moments, and their times are rewritten to lie apart as a profiling agent's would.
	// They are fewer than the CPU profiles, so that commands on the demo take cpu unasked.
	watchedHosts, rounds  = 3, 8
	stuckHost, stuckRound = 3, 3
	roundLength           = 10 * time.Minute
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
	for host := 1; host <= webHosts+batchHosts; host++ {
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
	if host > webHosts {
		go shop.runJobs(served)
	} else {
		go shop.serve(requests, served)
	}
	<-served
	pprof.StopCPUProfile()
	runtime.GC()
	if err := pprof.WriteHeapProfile(&heap); err != nil {
		return err
	}
	runtime.KeepAlive(shop)
	name := fmt.Sprintf("v%d/host-%d", version, host)
	err := cmp.Or(writeProfile(filepath.Join(folder, "cpu", name), &cpu, time.Time{}), writeProfile(filepath.Join(folder, "heap", name), &heap, time.Time{}))
	if err != nil || version == 1 || host > watchedHosts {
		return err
	}
	return recordRounds(filepath.Join(folder, "goroutine", name), shop, host)
}

func recordRounds(path string, shop *shop, host int) error {
	first := time.Now().UTC().Truncate(24 * time.Hour).Add(-15 * time.Hour)
	for round := range rounds {
		var goroutines bytes.Buffer
		hangUp := shop.takeOrders(host == stuckHost && round >= stuckRound)
		err := pprof.Lookup("goroutine").WriteTo(&goroutines, 0)
		hangUp()
		taken := first.Add(time.Duration(round) * roundLength)
		if err := cmp.Or(err, writeProfile(path+taken.Format("-20060102T1504"), &goroutines, taken)); err != nil {
			return err
		}
	}
	return nil
}

// writeProfile saves a profile, without the program's path on the recording machine, and with another time if one is given.
func writeProfile(path string, recorded io.Reader, taken time.Time) error {
	p, err := profile.Parse(recorded)
	if err != nil {
		return err
	}
	p.Mapping[0].File = "shop"
	if !taken.IsZero() {
		p.TimeNanos = taken.UnixNano()
	}
	var file bytes.Buffer
	if err := cmp.Or(p.Write(&file), os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	return os.WriteFile(path+".pb.gz", file.Bytes(), 0o644)
}
