# Each target installs what it needs, and says so. On Debian and Ubuntu that may ask for a password.

GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
# The slowest come first, so that no core is idle at the end.
PACKAGES := ./num . ./internal/script ./docs ./...
# The tests of these, gonum's conformance suites among them, have a target of their own.
SOLVERS := ./internal/compute/factor ./internal/compute/spectral ./internal/offload ./internal/compute/fft
# What goroutines share is in these, and in the tests of num that RACY names.
CONCURRENT := . ./internal/schedule ./internal/pool ./internal/gate ./internal/team ./internal/transfer ./examples/server
RACY := Goroutines|Concurrently|WholeOrNotAtAll|WaitForMemory|StartKeeps
# What is compiled for the race detector serves no other target. So it has no debugging data, and the large libraries in which
# the tests spend little time are not optimised.
SELDOM_RUN := crypto net go text vendor gonum.org golang.org codeberg.org github.com/spf13
QUICK_BUILD := -gcflags=all=-dwarf=false $(SELDOM_RUN:%='-gcflags=%/...=-N -l -dwarf=false')
DRIVERS := pocl pocl6 pocl7 intel oclgrind
# These run in a root of their own.
ROOTED := rusticl rusticl-fp64 rusticl-gpu wine arm64
# An emulated compiler is slow, so arm64 runs the tests of what the architecture could change.
ARM64_TESTS := Scalars SlicesConvert Vectors StructByValue StructSlices InAndOut LocalModes LargePrivate ProcessAlone/recover \
	ProcessAlone/notify StreamIsCopy FloatLoops ExampleSum ExampleSort ExampleEval ExampleUniform ExampleMatMulShaped
SYSTEMS := linux/arm64 darwin/arm64 windows/amd64
FUZZTIME ?= 30s
POSES ?= amd apple intel mali clvk
# Beam is large, so it is compiled unoptimised and without debugging data. The standard library is shared with the other targets.
IN_BEAM = cd examples/beam && export CGO_ENABLED=0 GOGC=400 \
	GOFLAGS="$$(go env GOFLAGS) -trimpath '-gcflags=all=-l -N -dwarf=false' -gcflags=std="

.PHONY: demo test test-drivers $(DRIVERS:%=test-%) test-staging test-install test-beam soak fuzz bench chart lint lint-beam api cross dist driver numpy
.PHONY: test-solvers test-race test-devices test-platforms test-rusticl22 $(ROOTED:%=test-%)

demo: driver
	go run ./examples/density

# make lint vets the source. The compiler and the linker collect their garbage less often, and the tests as usual.
TEST := CGO_ENABLED=0 GOGC=400 go test -vet=off -exec 'env GOGC=100'
test: driver numpy
	$(TEST) $$(go list $(PACKAGES) | grep -v $(SOLVERS:.%=-e '%$$'))

test-solvers: driver numpy
	$(TEST) $(SOLVERS)

# The race detector needs a C compiler, which nothing else does. Some tests run go build, which finds the flags in GOFLAGS, and so
# compiles nothing a second time. Left to itself the detector sleeps for a second as each process ends, and maps new pages for
# each large allocation.
test-race: export GORACE := atexit_sleep_ms=0 clear_shadow_mmap_threshold=1073741824 $(GORACE)
test-race: RACE_TEST = CGO_ENABLED=1 GOFLAGS="$$(go env GOFLAGS) -race $(QUICK_BUILD)" GOGC=400 go test -vet=off -exec 'env GOGC=100'
test-race: driver
	scripts/apt-install gcc libc6-dev
	$(RACE_TEST) $(CONCURRENT)
	$(RACE_TEST) -run '$(RACY)' ./num ./internal/script

# These run without cgo, as a user's program may. Go's test cache cannot tell one driver from another.
test-drivers: test-staging test-pocl7 test-intel test-oclgrind

$(DRIVERS:%=test-%): test-%: numpy
	CGO_ENABLED=0 scripts/with-driver $* go test -count=1 -run '$(RUN)' $(PACKAGES)

test-platforms: test-pocl6 test-rusticl22 $(ROOTED:%=test-%)

test-rusticl-fp64: export RUSTICL_FEATURES = fp64
test-rusticl-gpu: export RUSTICL_DEVICE_TYPE = gpu
# Some tests start the go command, which a program under Wine cannot. Three need Unix's links, modes or names of files.
# One finds that Windows cannot replace a store while another search reads it.
test-wine: SKIP := TestAStoreKeepsItsLink|TestSaveReplacesAllOrNothing|TestRun$$|TestSearchesThatShareAStore
test-wine: PACKAGES := . ./num ./bench ./cmd/... ./internal/...
test-arm64: PACKAGES := . ./num ./internal/pack
test-arm64: RUN := $(subst $() ,|,$(ARM64_TESTS))
# No root has the Python that checks .npy files and the manual's NumPy idioms.
$(ROOTED:%=test-%): test-%:
	scripts/with-driver $(firstword $(subst -, ,$*)) go test -count=1 -timeout 30m -run '$(RUN)' -skip '$(SKIP)' $$(go list $(PACKAGES) | grep -v -e '/npy$$' -e '/numpy$$')

# This version must be refused.
test-rusticl22:
	scripts/with-driver rusticl22 go run ./cmd/oclrun devices 2>&1 | grep 'gives wrong results'

# Debian's PoCL, on the path that a discrete GPU takes. Its own is what make test and make test-pocl run.
test-staging: numpy
	CGO_ENABLED=0 OCLTEST_POSE=staging scripts/with-driver pocl go test -count=1 $(PACKAGES)

# The stand-in driver as GPUs that the project does not have, over Debian's PoCL.
.PHONY: test-poses $(POSES:%=test-pose-%)
test-poses: $(POSES:%=test-pose-%)

$(POSES:%=test-pose-%): PACKAGES := . ./num ./internal/script
$(POSES:%=test-pose-%): test-pose-%:
	CGO_ENABLED=0 OCLTEST_POSE=$* scripts/with-driver pocl go test -count=1 -run '$(RUN)' $(PACKAGES)

# Spread, on two devices of one driver and on those of two drivers.
test-devices:
	CGO_ENABLED=0 POCL_DEVICES='pthread pthread' scripts/with-driver pocl go test -count=1 -run 'Spread|OpenAll' .
	CGO_ENABLED=0 scripts/with-driver pocl7+intel go test -count=1 -run 'Spread|OpenAll' .

test-install: driver
	scripts/check-install

# The example is a module of its own, which ./... leaves out.
test-beam: driver
	$(IN_BEAM) && go mod tidy -diff && go vet . && go test -vet=off . && ./test-prism

soak: driver
	go test -count=1 -timeout 1h -v -run 'TestSoakCalls|TestDroppedBuffers' . -soak.calls 1000000 -soak.bytes 16000000
	scripts/with-driver oclgrind go test -count=1 -timeout 1h -v -run TestSoakCache . -soak.sources 10000
	go test -count=1 -timeout 1h -run TestRandomScripts ./internal/script -script.count 400
	scripts/with-driver oclgrind go test -count=1 -timeout 1h -run TestRandomScripts ./internal/script -script.count 400

fuzz: driver
	for package in $$(grep -rl --include='*_test.go' '^func Fuzz' . | xargs -n 1 dirname); do \
		go test -run '^$$' -fuzz . -fuzztime $(FUZZTIME) $$package || exit; \
	done

bench: driver
	-scripts/apt-install gcc libc6-dev ocl-icd-opencl-dev python3-pyopencl
	go run ./bench/peers $(SUITES)

# The README's chart, from a file that has the output of make -s bench.
chart:
	go run ./bench/chart <'$(RESULTS)' >docs/speed.png.new && mv docs/speed.png.new docs/speed.png

lint:
	@unformatted=$$(gofmt -l .); [ -z "$$unformatted" ] || { echo "gofmt would change: $$unformatted"; exit 1; }
	go mod tidy -diff
	go vet ./...
	$(GOLANGCI_LINT) run ./...

lint-beam:
	$(IN_BEAM) && $(GOLANGCI_LINT) run .

api:
	scripts/check-api

# Unoptimised, which is much quicker.
cross:
	for system in $(SYSTEMS); do \
		echo "$$system"; CGO_ENABLED=0 GOOS=$${system%/*} GOARCH=$${system#*/} go build -gcflags='all=-N -l' ./... || exit; \
	done

dist:
	scripts/dist

driver:
	@scripts/ensure-driver

# The command's .npy files and the manual's idioms are checked against NumPy.
# Elsewhere than on Debian and Ubuntu, set PYTHON to a Python that has it.
numpy:
	@[ -n "$(PYTHON)" ] || scripts/apt-install python3-numpy
