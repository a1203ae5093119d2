// Package trait says what each device can do and what its driver gets wrong. No other package tests the name of a
// vendor or a platform: it asks for a trait.
package trait

import (
	"strconv"
	"strings"
)

// A Set is any number of traits.
type Set uint64

// Has reports whether s has all of the traits.
func (s Set) Has(traits Set) bool { return s&traits == traits }

// What a device can do.
const (
	// SharedMemory: a kernel can work on the host's memory where it lies.
	SharedMemory Set = 1 << iota
	// Discrete: data crosses a link, which runs at full speed only from pinned memory. A device with neither this nor
	// SharedMemory gets plain copies.
	Discrete
	// ManyThreads: it is fastest with many work-items that read side by side. Without this, few work-items each take a
	// long run of vectors.
	ManyThreads
	// ManyRegisters: a work-item can have 255 registers.
	ManyRegisters
	// PTX: kernels may use NVIDIA's assembly language.
	PTX
	// MatrixDoubles: it has PTX's matrix instruction for 16×8×8 doubles.
	MatrixDoubles
	// ForwardProgress: a work-group that has begun goes on running, so another may wait for it. On Apple's GPUs that can hang.
	ForwardProgress
	// ReliableFinish: clFinish fails if any command has. OpenCL does not promise that. AMD's driver, Rusticl, clvk and
	// PoCL 7 report a failed launch only through its event, so elsewhere each command has one.
	ReliableFinish
	// ReportsFaults: a kernel that writes to unmapped memory makes its call fail, and the process goes on.
	ReportsFaults
	// WideIndices: sorts and filters count in 64 bits however few the elements are. Only a test's device has this, so
	// that the kernels for more than 2³¹ elements can be tried on a few.
	WideIndices

	// What a driver needs care with: all from here on are Faults.

	// OneThreadAtATime: the driver serves threads in turn, so short calls are faster in batches than side by side.
	OneThreadAtATime
	// LazyAllocation: a buffer gets its memory, or fails to, when it is first used.
	LazyAllocation
	// UnderstatesKernelGroup: it reports a limit of 256 for kernels that run in groups as large as the device allows.
	UnderstatesKernelGroup
	// SignedOffset: it adds a range's offset to the local id as a signed 32-bit number.
	SignedOffset
	// ExtraLocalByte: it reports, and takes, one byte of local memory for a kernel that declares none.
	ExtraLocalByte
	// TimesInTicks: the times of its events count ticks of 125/3 ns, and not nanoseconds.
	TimesInTicks
	// SharesCacheLines: it shares host memory only if the address and the size are multiples of 64. For any other, it
	// allocates a buffer and copies.
	SharesCacheLines
	// SmallKernelGroups: a kernel's group limit falls, down to 64, as it takes more registers.
	SmallKernelGroups
	// RefusesNull: it may not take NULL for a pointer.
	RefusesNull
	// SingleLiterals: its compiler reads every floating literal as a float, even on a device with doubles.
	SingleLiterals
	// CompilesEachShape: it compiles a kernel anew for each size of group, at the first such launch (16 to 43 ms on PoCL).
	CompilesEachShape
	// SubBuffersCrash: it walks a buffer's sub-buffers at each command without a lock, while its own threads may still
	// be freeing one.
	SubBuffersCrash
	// CrashesOnRecursion: its compiler overflows its stack on any function that calls itself.
	CrashesOnRecursion
	// BreaksDeepRecursion: it builds recursion that its optimizer cannot turn into a loop. PoCL then crashes at the
	// launch, and Oclgrind gives wrong results.
	BreaksDeepRecursion
	// FindsLocalsByName: it gives each group its own copy of only those local variables whose symbols begin with the launched
	// kernel's. PoCL shares those of a kernel that it calls among all the groups.
	FindsLocalsByName
	// NeedsLd: it runs the linker ld, which it looks for on $PATH and in the bin folder beside its library. Other
	// builds of PoCL than Debian's and conda-forge's may find one elsewhere.
	NeedsLd
	// AbortsWithoutCache: it ends the process if it cannot write a compiled kernel to its cache folder.
	AbortsWithoutCache
	// InexactDoubles: its sin, cos and tan of a large double keep only about 8 digits, and its fmod of doubles is
	// not exact, so that fmod(1, 0.1) is 0.
	InexactDoubles
	// LogsOnlyFailures: the log of a build that works is empty, whatever the warnings.
	LogsOnlyFailures
	// ReportsProgramLocal: the local memory that it reports for a kernel is that of the whole program.
	ReportsProgramLocal
	// TooOld: kernels give wrong results on it with no error, so it is not used. On Rusticl 22.3, clFinish returns early,
	// and the groups that a source is made for are not found.
	TooOld
	// NotThreadSafe: no two calls into the driver may overlap.
	NotThreadSafe
	// Simulated: it interprets kernels in order to check them. Each argument then gets a buffer of exactly its size.
	Simulated
)

// Faults are the traits that say what a driver needs care with.
const Faults = ^(OneThreadAtATime - 1)

// A Device is what the table is looked up by.
type Device struct {
	Platform, Vendor, Version, DriverVersion string
	CPU, GPU, UnifiedMemory                  bool
	Capability                               int // NVIDIA's major compute capability
}

var table = []struct {
	applies func(Device) bool
	traits  Set
}{
	{func(d Device) bool { return !d.oclgrind() && (d.CPU || d.UnifiedMemory) }, SharedMemory},
	{func(d Device) bool { return !d.oclgrind() && !d.CPU && !d.UnifiedMemory }, Discrete},
	{func(d Device) bool { return !d.CPU }, ManyThreads},
	{func(d Device) bool { return d.CPU }, CompilesEachShape},
	{Device.nvidia, ManyRegisters | PTX | ForwardProgress | ReliableFinish | ReportsFaults |
		OneThreadAtATime | LazyAllocation | UnderstatesKernelGroup | SignedOffset | ExtraLocalByte},
	{func(d Device) bool { return d.nvidia() && d.Capability >= 9 }, MatrixDoubles},
	{func(d Device) bool { return d.GPU && d.Platform == "Apple" && d.Vendor == "Apple" }, TimesInTicks},
	{func(d Device) bool { return d.GPU && strings.HasPrefix(d.Platform, "Intel(R) OpenCL") }, SharesCacheLines},
	{func(d Device) bool { return d.pocl() && d.CPU && d.UnifiedMemory && d.major() >= 7 }, SubBuffersCrash},
	{func(d Device) bool { return d.pocl() && d.CPU && d.major() < 7 }, BreaksDeepRecursion | AbortsWithoutCache},
	{func(d Device) bool { return d.pocl() && d.CPU || d.oclgrind() }, FindsLocalsByName},
	{func(d Device) bool { return d.pocl() && d.CPU && d.packaged() }, NeedsLd},
	{func(d Device) bool { return d.Platform == "rusticl" }, CrashesOnRecursion | LogsOnlyFailures | InexactDoubles},
	{func(d Device) bool { return d.Platform == "rusticl" && d.major() < 23 }, TooOld},
	{func(d Device) bool { return d.Platform == "ARM Platform" }, SmallKernelGroups},
	{func(d Device) bool { return d.Platform == "clvk" }, ReportsProgramLocal | RefusesNull | SingleLiterals},
	{Device.oclgrind, NotThreadSafe | Simulated | BreaksDeepRecursion},
}

func (d Device) nvidia() bool   { return d.Platform == "NVIDIA CUDA" }
func (d Device) pocl() bool     { return d.Platform == "Portable Computing Language" }
func (d Device) oclgrind() bool { return d.Platform == "Oclgrind" }

// packaged reports whether PoCL is Debian's build, which Ubuntu shares, or conda-forge's.
func (d Device) packaged() bool {
	return strings.Contains(d.DriverVersion, "debian") || strings.Contains(d.Version, "-conda-")
}

// major returns the first number of the driver's version, or 0.
func (d Device) major() int {
	first, _, _ := strings.Cut(d.DriverVersion, ".")
	n, _ := strconv.Atoi(first)
	return n
}

// Of returns the traits of a device.
func Of(d Device) (traits Set) {
	for _, row := range table {
		if row.applies(d) {
			traits |= row.traits
		}
	}
	return traits
}

// IsSimulator reports whether the devices of the named platform are Simulated.
func IsSimulator(platform string) bool { return Of(Device{Platform: platform}).Has(Simulated) }
