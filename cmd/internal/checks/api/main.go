// Api lists the exported names of the module's public packages, one to a line.
//
//	go run ./cmd/internal/checks/api [-except LISTING]
package main

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"io"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
)

func main() {
	log.SetFlags(0)
	except := flag.String("except", "", "leave out the lines of this `LISTING`")
	flag.Parse()
	lines, err := listModule()
	if err != nil {
		log.Fatal(err)
	}
	var known []string
	if *except != "" {
		listing, err := os.ReadFile(*except)
		if err != nil {
			log.Fatal(err)
		}
		known = strings.Split(string(listing), "\n")
	}
	for _, line := range lines {
		if !slices.Contains(known, line) {
			fmt.Println(line)
		}
	}
}

// listModule lists the public packages under the working directory, from the compiler's export data.
func listModule() ([]string, error) {
	command := exec.Command("go", "list", "-export", "-f", `{{if ne .Name "main"}}{{.ImportPath}} {{.Export}}{{end}}`, "./...")
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	var lines []string
	for line := range strings.Lines(string(output)) {
		path, exportFile, _ := strings.Cut(strings.TrimSpace(line), " ")
		if exportFile == "" || slices.Contains(strings.Split(path, "/"), "internal") {
			continue
		}
		open := func(string) (io.ReadCloser, error) { return os.Open(exportFile) }
		pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", open).Import(path)
		if err != nil {
			return nil, err
		}
		lines = append(lines, listPackage(pkg)...)
	}
	return lines, nil
}
