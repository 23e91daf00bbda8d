// Leaky serves /debug/pprof on loopback and prints where. It starts to leak when it reads a
// line, and ends with its input.
package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	_ "net/http/pprof"
	"os"
	"time"
)

var catalogue, sessions [][]byte

//go:noinline
func loadCatalogue() { catalogue = append(catalogue, make([]byte, 32<<20)) }

//go:noinline
func keepSession() { sessions = append(sessions, make([]byte, 1<<20)) }

func main() {
	loadCatalogue()
	fmt.Println(httptest.NewServer(http.DefaultServeMux).Listener.Addr())
	input := bufio.NewReader(os.Stdin)
	if _, err := input.ReadString('\n'); err != nil {
		return
	}
	go func() {
		for range 1000 {
			keepSession()
			time.Sleep(100 * time.Millisecond)
		}
	}()
	_, _ = io.Copy(io.Discard, input) // however it ends
}
