package live_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"net/http/pprof"

	"flamebook/importers"
	"flamebook/importers/live"
)

func Example() {
	// This stands for a running program that serves /debug/pprof.
	program := httptest.NewServer(pprof.Handler("goroutine"))
	defer program.Close()

	plan := live.DefaultPlan()
	plan.Targets = []string{"shop=" + program.URL}
	plan.Profiles = []string{"goroutine"}
	recording, err := live.Prepare(plan)
	if err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	loader := importers.NewLoader(importers.DefaultOptions())
	err = recording.Run(ctx, func(result live.Result) {
		if result.Err != nil {
			fmt.Println(result.Err)
			return
		}
		for _, entry := range loader.OpenReport(ctx, "", result.Report).Entries {
			fmt.Println(entry.Value("target"), entry.Value("type"))
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: shop pprof-goroutine
}
