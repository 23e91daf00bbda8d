package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/pbkdf2"
	"crypto/sha512"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"log"
	"math/rand/v2"
	"regexp"
	"runtime/pprof"
	"sort"
	"strings"
)

type product struct {
	Name  string   `json:"name"`
	Price int      `json:"price"`
	Tags  []string `json:"tags"`
}

type shop struct {
	version  int
	random   *rand.Rand
	products []product
	// sessions is nil on the host whose cache is broken.
	sessions map[string][]byte
	orders   [][]product
	packer   *gzip.Writer
}

var (
	words = strings.Fields("oak walnut linen copper marble woven round tall folding lamp chair table shelf rug vase mirror")
	page  = template.Must(template.New("").Parse(`{{range .}}<li><a href="/p/{{.Name}}">{{.Name}}</a> {{.Price}}</li>{{end}}`))
)

func newShop(version, host int) *shop {
	s := &shop{version: version, random: rand.New(rand.NewPCG(uint64(version), uint64(host))), packer: gzip.NewWriter(nil)}
	if host != sickHost {
		s.sessions = map[string][]byte{}
	}
	for range 1500 {
		s.products = append(s.products, product{s.word() + " " + s.word(), s.random.IntN(90_000), []string{s.word(), s.word()}})
	}
	return s
}

func (s *shop) word() string { return words[s.random.IntN(len(words))] }

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func (s *shop) serve(requests int, served chan<- struct{}) {
	defer close(served)
	routes := []string{"/search", "/product", "/checkout"}
	for range requests {
		route := routes[s.random.IntN(len(routes))]
		pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels("route", route)))
		s.handle(route)
	}
}

func (s *shop) handle(route string) {
	s.authenticate(fmt.Sprint("user", s.random.IntN(50)))
	switch route {
	case "/search":
		s.respond(render(s.search(s.word())))
	case "/product":
		s.respond(render(s.someProducts(40)))
	default:
		s.respond(s.checkout())
	}
}

func (s *shop) authenticate(user string) {
	if s.sessions[user] != nil {
		return
	}
	if key := verifyPassword(user); s.sessions != nil {
		s.sessions[user] = key
	}
}

func verifyPassword(user string) []byte {
	key, err := pbkdf2.Key(sha512.New, user, []byte("a pinch of salt!"), 260, 32)
	must(err)
	return key
}

func (s *shop) someProducts(n int) []product {
	start := s.random.IntN(len(s.products) - n)
	return s.products[start : start+n]
}

func (s *shop) search(word string) []product {
	pattern := regexp.MustCompile(`\b` + word[:2] + `\w*`)
	var found []product
	for _, p := range s.someProducts(700) {
		if pattern.MatchString(p.Name) {
			found = append(found, p)
		}
	}
	s.rankResults(found)
	return found[:min(len(found), 20)]
}

func (s *shop) rankResults(found []product) {
	if s.version == 1 {
		sort.Slice(found, func(i, j int) bool { return found[i].Price < found[j].Price })
		return
	}
	sort.Slice(found, func(i, j int) bool { return sortKey(found[i]) < sortKey(found[j]) })
}

func sortKey(p product) string { return fmt.Sprintf("%08d %s", p.Price, strings.ToUpper(p.Name)) }

func (s *shop) checkout() []byte {
	cart, err := json.Marshal(s.someProducts(120))
	must(err)
	var order []product
	must(json.Unmarshal(cart, &order))
	if s.random.IntN(20) == 0 {
		s.orders = append(s.orders, order)
	}
	return cart[:len(cart)/4]
}

func render(products []product) []byte {
	var out bytes.Buffer
	must(page.Execute(&out, products))
	return out.Bytes()
}

func (s *shop) respond(body []byte) {
	s.packer.Reset(io.Discard)
	_, err := s.packer.Write(body)
	must(cmp.Or(err, s.packer.Close()))
}
