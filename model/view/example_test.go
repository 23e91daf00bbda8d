package view_test

import (
	"fmt"

	"flamebook/model/view"
)

func Example() {
	var history view.History
	first := view.State{}.SortBy("cpu", true)
	history.Leave(first, "")
	second := first.TypeFilters("HF: runtime")
	fmt.Println(second.Sort, second.Filters)
	fmt.Println(history.Back(second).Equal(first))
	// Output:
	// -cpu [{hide-frame runtime}]
	// true
}
