# Each target installs what it needs, and says so. On Debian and Ubuntu that may ask for a password.

GOLANGCI_LINT := v2.15.0
# The race detector needs a C compiler, which nothing else does.
RACE ?= $(shell command -v "$$(go env CC)" >/dev/null && echo -race)
DRIVERS := pocl pocl7 intel oclgrind
SYSTEMS := linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
FUZZTIME ?= 30s

.PHONY: demo test test-drivers $(DRIVERS:%=test-%) test-staging test-install soak fuzz bench lint cross dist driver numpy

demo: driver
	go run ./examples/density

test: driver numpy
	go test $(RACE) ./...

# These run without cgo, as a user's program may. Go's test cache cannot tell one driver from another.
test-drivers: $(DRIVERS:%=test-%) test-staging

$(DRIVERS:%=test-%): test-%: numpy
	CGO_ENABLED=0 scripts/with-driver $* go test -count=1 ./...

# The path that a discrete GPU takes, forced on a CPU.
test-staging: numpy
	CGO_ENABLED=0 OCLTEST_STRATEGY=staging scripts/with-driver pocl go test -count=1 ./...

test-install: driver
	scripts/check-install

soak: driver
	go test -count=1 -timeout 1h -v -run TestSoakCalls . -soak.calls 1000000
	scripts/with-driver oclgrind go test -count=1 -timeout 1h -v -run TestSoakCache . -soak.sources 10000

fuzz: driver
	for package in $$(grep -rl --include='*_test.go' '^func Fuzz' . | xargs -n 1 dirname); do \
		go test -run '^$$' -fuzz . -fuzztime $(FUZZTIME) $$package || exit; \
	done

bench: driver
	-scripts/apt-install gcc libc6-dev ocl-icd-opencl-dev python3-pyopencl
	go run ./bench/peers $(SUITES)

lint: build/golangci-lint-$(GOLANGCI_LINT)
	@unformatted=$$(gofmt -l .); [ -z "$$unformatted" ] || { echo "gofmt would change: $$unformatted"; exit 1; }
	go mod tidy -diff
	go vet ./...
	$< run ./...

build/golangci-lint-$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/build" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT)
	mv build/golangci-lint $@

cross:
	for system in $(SYSTEMS); do \
		echo "$$system"; CGO_ENABLED=0 GOOS=$${system%/*} GOARCH=$${system#*/} go build ./... || exit; \
	done

dist:
	scripts/dist

driver:
	@scripts/ensure-driver

# The command's .npy files are checked against NumPy. Elsewhere than on Debian and Ubuntu, set PYTHON to a Python that has it.
numpy:
	@[ -n "$(PYTHON)" ] || scripts/apt-install python3-numpy
