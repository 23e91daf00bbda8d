// Package javaname spells Java's classes and methods alike in every run and format.
package javaname

import (
	"regexp"
	"strings"
)

var (
	// Lambdas and other hidden classes end in numbers that differ in every run.
	runSpecific = regexp.MustCompile(`(\$\$Lambda)(?:\$\d+)?(?:[+/._](?:0x[0-9a-f]+|\d+))*$|(LambdaForm\$\w+)[/.]\d+$|[+/.]0x[0-9a-f]+(?:[/.]\d+)?$`)
	primitives  = map[string]string{
		"B": "byte", "C": "char", "D": "double", "F": "float", "I": "int", "J": "long", "S": "short", "Z": "boolean",
	}
)

// Stable returns a class's name, with dots or slashes, without what differs between runs.
func Stable(class string) string {
	if !strings.Contains(class, "Lambda") && !strings.Contains(class, "0x") {
		return class // most are, and the search is slow
	}
	return runSpecific.ReplaceAllString(class, "$1$2")
}

// Class spells a class as Java source does.
func Class(name string) string {
	element := strings.TrimLeft(name, "[")
	dimensions := len(name) - len(element)
	if dimensions > 0 {
		if primitive, is := primitives[element]; is {
			element = primitive
		} else if strings.HasPrefix(element, "L") && strings.HasSuffix(element, ";") {
			element = element[1 : len(element)-1]
		} else {
			return name // such as [vdso], a library to async-profiler
		}
	}
	return strings.ReplaceAll(Stable(element), "/", ".") + strings.Repeat("[]", dimensions)
}

// File returns where a class's source lies by convention, such as shop/Cart.java for
// shop.Cart$Line. A hidden class has none.
func File(class string) string {
	outermost, _, _ := strings.Cut(class, "$")
	if Stable(class) != class || outermost == "" || strings.HasSuffix(outermost, "/") || strings.HasSuffix(outermost, ".") {
		return ""
	}
	path := strings.ReplaceAll(outermost, ".", "/")
	if file, isKotlin := strings.CutSuffix(path, "Kt"); isKotlin {
		return file + ".kt"
	}
	return path + ".java"
}
