package memreport_test

import (
	"fmt"

	"flamebook/model/memreport"
)

func Example() {
	report := memreport.Report{Process: "Main", Path: "resident", Kind: memreport.Other, Units: memreport.Bytes, Amount: 4096}
	labels := report.AsideLabels() // an importer puts these on a sample

	restored, role := memreport.FromLabels(labels)
	fmt.Println(restored.Process, restored.Path, restored.Amount, role == memreport.Aside)
	// Output: Main resident 4096 true
}
