// Leaky serves /debug/pprof on loopback and prints where. After a request for /leak, each
// request leaks. So its heap depends on how often it was asked, and not on the clock.
package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"os"
	"sync"
)

var catalogue, sessions [][]byte

//go:noinline
func loadCatalogue() { catalogue = append(catalogue, make([]byte, 32<<20)) }

//go:noinline
func keepSession() { sessions = append(sessions, make([]byte, 4<<20)) }

func main() {
	loadCatalogue()
	var mutex sync.Mutex
	var leaking bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		if r.URL.Path == "/leak" {
			leaking = true
			return
		}
		if leaking {
			keepSession()
		}
		pprof.Index(w, r)
	}))
	fmt.Println(server.URL)
	_, _ = io.Copy(io.Discard, os.Stdin) // it ends with its input, however that does
}
