package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"runtime/trace"
	"sync"
	"sync/atomic"

	"flamebook/testdata/load"
)

// formats holds the streamed formats to a cost that grows no faster than their size.
func (b *bench) formats() {
	for _, r := range []recording{{name: "Go trace", write: writeGoTrace}, {name: "heaptrack", write: writeHeaptrack}, {name: "Xdebug", write: writeXdebug}} {
		large, small := b.recordingFile(r, 20), b.recordingFile(r, 2)
		times := medians(5, func(int) { load.Paths(fatal{}, large) }, func(int) { load.Paths(fatal{}, small) })
		// A trace stops a little after the size that was asked for.
		sizes := float64(must(os.Stat(large)).Size()) / float64(must(os.Stat(small)).Size())
		b.within("opening 20 MiB of "+r.name+", against 2 MiB", duration(times[0]), times[0]/times[1]*10/sizes, 12)
	}
}

// meter counts what is written through it, from any goroutine.
type meter struct {
	io.Writer
	written atomic.Int64
}

func (m *meter) Write(p []byte) (int, error) {
	m.written.Add(int64(len(p)))
	return m.Writer.Write(p)
}

// writeGoTrace traces pairs of goroutines that hand numbers to each other.
func writeGoTrace(w io.Writer, size int64) (int, error) {
	const pairs = 8
	out := &meter{Writer: w}
	if err := trace.Start(out); err != nil {
		return 0, err
	}
	defer trace.Stop()
	var all sync.WaitGroup
	for range pairs {
		numbers := make(chan int)
		all.Go(func() {
			defer close(numbers)
			for out.written.Load() < size {
				numbers <- 1
			}
		})
		all.Go(func() {
			for range numbers {
			}
		})
	}
	all.Wait()
	return 0, nil
}

// functions is how many a made-up program has. Each calls those with twice its number.
const functions = 2000

// writeHeaptrack frees all but each hundredth allocation, so that the peak keeps rising.
func writeHeaptrack(w io.Writer, size int64) (int, error) {
	var text bytes.Buffer
	text.WriteString("v 10400 3\nX ./mill\n")
	for f := 1; f <= functions; f++ {
		fmt.Fprintf(&text, "s 5 f%04d\ni %x 0 %[2]x\nt %[2]x %x\na %x %[2]x\n", f, f, f/2, 16*f)
	}
	for n := 0; int64(text.Len()) < size; n++ {
		kind := n * 7 % functions
		fmt.Fprintf(&text, "+ %x\n", kind)
		if n%100 != 0 {
			fmt.Fprintf(&text, "- %x\n", kind)
		}
		if n%10_000 == 0 {
			fmt.Fprintf(&text, "c %x\n", n/1000)
		}
	}
	fmt.Fprintf(&text, "# ips: %d\n", functions)
	return w.Write(text.Bytes())
}

// writeXdebug has a block for every call, as Xdebug does.
func writeXdebug(w io.Writer, size int64) (int, error) {
	var text bytes.Buffer
	text.WriteString("version: 1\ncreator: xdebug 3.2.0\npositions: line\nevents: Time_(10ns) Memory_(bytes)\n\nfl=(1) mill.php\n")
	for f := 1; f <= functions; f++ {
		fmt.Fprintf(&text, "fn=(%d) f%[1]d\n1 1 0\n", f)
	}
	for n := 0; int64(text.Len()) < size; n++ {
		callee := 2 + n%(functions-1)
		fmt.Fprintf(&text, "\nfl=(1)\nfn=(%d)\n3 %d 32\ncfl=(1)\ncfn=(%d)\ncalls=1 0 0\n4 500 32\n", callee/2, 100+n%50, callee)
	}
	text.WriteString("\nsummary: 0 0\n")
	return w.Write(text.Bytes())
}
