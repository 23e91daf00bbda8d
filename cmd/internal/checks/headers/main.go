// Headers finds side effects in the headers of if and switch statements, where a reader
// looks only for a condition. A header may declare variables with := and do nothing else.
//
//	go run ./cmd/internal/checks/headers PATH...
//
// It reads every Go file under the paths, whatever its build constraints, and exits with 1 if it finds any.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"log"
	"os"
	"path/filepath"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("give the files or folders to check")
	}
	files, count := token.NewFileSet(), 0
	for _, root := range os.Args[1:] {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || filepath.Ext(path) != ".go" {
				return err
			}
			file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
			if err != nil {
				return err
			}
			for _, statement := range sideEffects(file) {
				fmt.Printf("%s: move this statement out of the header, to a line of its own\n", files.Position(statement.Pos()))
				count++
			}
			return nil
		})
		if err != nil {
			log.Fatal(err)
		}
	}
	if count > 0 {
		log.Fatalf("headers with a side effect: %d", count)
	}
}

// sideEffects returns the init statements that are not declarations.
func sideEffects(file *ast.File) []ast.Stmt {
	var found []ast.Stmt
	for node := range ast.Preorder(file) {
		var init ast.Stmt
		switch node := node.(type) {
		case *ast.IfStmt:
			init = node.Init
		case *ast.SwitchStmt:
			init = node.Init
		case *ast.TypeSwitchStmt:
			init = node.Init
		}
		if init != nil && !isDeclaration(init) {
			found = append(found, init)
		}
	}
	return found
}

func isDeclaration(statement ast.Stmt) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	return ok && assignment.Tok == token.DEFINE
}
