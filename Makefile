VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
PREFIX ?= $(HOME)/.local
BUILD = CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'
PLATFORMS = linux/amd64 linux/arm64 linux/s390x linux/ppc64le aix/ppc64 solaris/amd64 windows/amd64 darwin/amd64 darwin/arm64
MODULE_DIRS = {{with .Module}}{{if not .Main}}{{.Dir}}{{end}}{{end}}
FUZZTIME ?= 5m

.PHONY: build demo test test-windows lint bench fuzz docs samples install dist clean

build:
	$(BUILD) -o bin/ ./cmd/...

demo: build
	@cat testdata/demo.obey; echo
	cd testdata && ../bin/logdump -c 'obey demo.obey'

test:
	go test $(TESTFLAGS) ./...

test-windows:
	bash .ci/test-windows

lint:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "not formatted: $$unformatted"; exit 1; }
	go vet ./...
	go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0 run

# JOBS picks jobs by name, and after a slash their trails: make bench JOBS='(export|list)/mixed'.
bench:
	go test -run '^$$' -bench 'Jobs/$(JOBS)' -benchtime 5x -timeout 2h ./cmd/logdump $(BENCHFLAGS)

fuzz:
	@set -e; for file in $$(grep -rl '^func Fuzz' --include '*_test.go' .); do \
		for target in $$(sed -n 's/^func \(Fuzz[A-Za-z]*\).*/\1/p' $$file); do \
			go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x $$(dirname $$file); \
		done; \
	done

docs:
	go test ./commands ./cmd/logdump -run 'Reference|Docs' -update

samples:
	go run ./cmd/trailgen --samples testdata

install: build
	mkdir -p $(DESTDIR)$(PREFIX)/bin
	rm -f $(DESTDIR)$(PREFIX)/bin/logdump
	cp bin/logdump $(DESTDIR)$(PREFIX)/bin/logdump

dist:
	rm -rf dist
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name=logdump-$(VERSION)-$$os-$$arch; \
		echo $$name; \
		mkdir -p dist/$$name/testdata; \
		GOOS=$$os GOARCH=$$arch $(BUILD) -o dist/$$name/ ./cmd/logdump; \
		cp -R README.md CHANGELOG.md LICENSE docs dist/$$name; \
		cp -R testdata/bank testdata/dirdat testdata/dirprm testdata/dirout testdata/dirrpt testdata/remote testdata/*.def testdata/*.obey dist/$$name/testdata; \
		{ go env GOROOT; GOOS=$$os GOARCH=$$arch go list -deps -f '$(MODULE_DIRS)' ./cmd/logdump; } | sort -u | while read -r dir; do \
			printf '\n== %s\n' "$${dir#*/pkg/mod/}"; cat "$$dir"/[Ll][Ii][Cc]* "$$dir"/COPYING* 2>/dev/null || true; \
		done > dist/$$name/THIRD-PARTY-LICENSES; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -rf dist/$$name; \
	done
	cd dist && { command -v sha256sum >/dev/null && sha256sum *.tar.gz || shasum -a 256 *.tar.gz; } > SHA256SUMS

clean:
	rm -rf bin dist
