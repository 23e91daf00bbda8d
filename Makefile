# Go's ./... passes over testdata, which holds the tests' helpers. The mill is a program to record, and no package.
PACKAGES := ./... $(filter-out ./testdata/mill/,$(sort $(dir $(wildcard ./testdata/*/*.go))))
LINT_VERSION := v2.12.2
LINT := build/tools/golangci-lint-$(LINT_VERSION)
APIDIFF_VERSION := v0.0.0-20261121134650-e1094eeca1b5
APIDIFF := build/tools/apidiff-$(APIDIFF_VERSION)
SOURCES := assets cmd importers model testdata ui
RELEASE := testdata/release
ADDED_API := go run ./cmd/internal/checks/api -except $(RELEASE)/api.txt
GOTEST := go test
FOR_WINDOWS := GOOS=windows GOARCH=amd64 CC=x86_64-w64-mingw32-gcc go build -tags= -trimpath

# Where .ci/need can install libdeflate, it inflates small gzip files.
ifneq ($(shell command -v dpkg-query),)
export GOFLAGS += -tags=libdeflate
endif

.PHONY: run build package static windows wine test lint lint-api lint-headers api bench fuzz demo clean

run: build
	@if [ "$$(uname)" != Linux ] || [ -n "$$DISPLAY" ]; then exec build/flamebook --demo; fi; \
	echo "There is no display (DISPLAY is not set), so here are the demo's grid and top functions."; \
	echo; build/flamebook list --demo && echo && build/flamebook top --demo

build:
	@.ci/need build
	go build -o build/flamebook ./cmd/flamebook

static:
	CGO_ENABLED=0 go build -trimpath -o build/flamebook-static ./cmd/flamebook

# A program that Explorer starts without a console cannot write to one, so there are two.
windows:
	@.ci/need windows
	CGO_ENABLED=0 $(FOR_WINDOWS) -ldflags='-s -w' -o build/windows/flamebook.exe ./cmd/flamebook
	CGO_ENABLED=1 $(FOR_WINDOWS) -ldflags='-s -w -H=windowsgui' -o build/windows/flamebook-desktop.exe ./cmd/flamebook

package: windows
	@.ci/need build package
	.ci/package

test:
	@.ci/need build test
	@.ci/need checkers
	$(GOTEST) -timeout 45m $(PACKAGES)

wine: windows
	@.ci/need build wine
	go test -count=1 -tags=wine,libdeflate -run UnderWine -timeout 20m ./cmd/flamebook

lint: $(LINT) lint-api lint-headers
	@.ci/need build
	@unformatted=$$(gofmt -l $(SOURCES)); [ -z "$$unformatted" ] || { echo "gofmt: $$unformatted"; exit 1; }
	go vet $(PACKAGES)
	CGO_ENABLED=0 go vet -tags=wine ./cmd/...
	$(LINT) run $(PACKAGES)

# apidiff exits with 0 whatever it finds. The value of the version is meant to change.
lint-api: $(APIDIFF)
	@.ci/need build
	@broken=$$($(APIDIFF) -m -incompatible $(RELEASE)/api.export flamebook 2>build/apidiff.log) || { cat build/apidiff.log; exit 1; }; \
		broken=$$(echo "$$broken" | sed '/assets\.Version: value changed/d'); \
		[ -z "$$broken" ] || { echo "These changes break the API of release 1.0.0:"; echo "$$broken"; exit 1; }
	@$(ADDED_API) >build/api-added.txt
	@diff -u testdata/api-added.txt build/api-added.txt || { echo "The exported names have changed. If they must be public, run make api."; exit 1; }

# SOURCES=model/heap checks only that folder.
lint-headers:
	go run ./cmd/internal/checks/headers $(SOURCES)

api:
	@.ci/need build
	@mkdir -p build
	$(ADDED_API) >build/api-added.txt
	cp build/api-added.txt testdata/api-added.txt

$(APIDIFF):
	GOBIN=$(abspath $(@D)) go install golang.org/x/exp/cmd/apidiff@$(APIDIFF_VERSION)
	mv $(@D)/apidiff $@

$(LINT):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	mv $(@D)/golangci-lint $@

# Go fuzzes one target at a time. What it finds lands under the package's testdata/fuzz.
FUZZTIME ?= 1m
fuzz:
	@.ci/need build
	@failed=; for package in $$(grep -rl --include='*_test.go' '^func Fuzz' . | sed 's,/[^/]*$$,,' | sort -u); do \
		for target in $$(sed -n 's/^func \(Fuzz[[:alnum:]_]*\).*/\1/p' $$package/*_test.go); do \
			echo "$$package $$target"; \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 50x $(FUZZFLAGS) $$package || failed="$$failed $$package:$$target"; \
		done; \
	done; [ -z "$$failed" ] || { echo "Failed:$$failed"; exit 1; }

# BENCH=queries runs only the parts that match.
bench:
	@.ci/need build test bench
	go run ./cmd/internal/bench -run '$(BENCH)'

demo:
	@.ci/need build
	go run -trimpath ./cmd/internal/demo -o assets/demo.tar.gz

clean:
	rm -rf build
