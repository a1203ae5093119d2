package cl

import (
	"errors"
	"strings"

	"github.com/oclrun/oclrun/internal/trait"
)

var (
	createProgramWithSource = declare("clCreateProgramWithSource")
	buildProgram            = declare("clBuildProgram")
	getProgramBuildInfo     = declare("clGetProgramBuildInfo")
	getProgramInfo          = declare("clGetProgramInfo")
	createKernel            = declare("clCreateKernel")
	getKernelInfo           = declare("clGetKernelInfo")
	getKernelArgInfo        = declare("clGetKernelArgInfo")
	getKernelWorkGroupInfo  = declare("clGetKernelWorkGroupInfo")
	setKernelArg            = declare("clSetKernelArg")
)

// A Program is a built cl_program.
type Program struct{ object }

// Build compiles source, keeping the description of its kernels' parameters. It returns the compiler's log whether
// or not the build succeeds.
func (c Context) Build(source, options string) (Program, string, error) {
	if c.Device.Double && c.Device.Traits.Has(trait.SingleLiterals) && needsExactDoubles(source, options) {
		// This fails for a source that pastes a suffix onto its literals. That, or any mistake, is left to the source as it is.
		if p, log, err := c.buildDespiteSignals(withExactDoubles(source), options); !errors.Is(err, BuildProgramFailure) {
			return p, log, err
		}
	}
	return c.buildDespiteSignals(source, options)
}

func (c Context) buildDespiteSignals(source, options string) (p Program, log string, err error) {
	defer keepSignals()()
	if p, log, err = c.build(source, options); err == nil || !strings.Contains(log, interrupted) {
		return p, log, err
	}
	defer watchSignals()()
	for retries := 8; retries > 0 && err != nil && strings.Contains(log, interrupted); retries-- {
		p, log, err = c.build(source, options)
	}
	return p, log, err
}

// interrupted is in the log of a build whose files LLVM has deleted, because a signal came while its handlers were in place.
const interrupted = "unable to rename temporary"

func (c Context) build(source, options string) (_ Program, log string, err error) {
	f := begin(c.Device)
	defer f.end()
	text := f.text(source)
	o, err := programs.create(f, createProgramWithSource, c.Handle, 1, ref(f, &text), 0)
	if err != nil {
		return Program{}, "", err
	}
	p := Program{o}
	options = strings.TrimSpace("-cl-kernel-arg-info " + options)
	err = f.call(buildProgram, p.handle, 1, ref(f, &c.Device.Handle), f.text(options), 0, 0)
	const buildLog = 0x1183
	q := query(c.Device, getProgramBuildInfo, p.handle, c.Device.Handle)
	log = q.text(buildLog)
	if err = errors.Join(err, q.err); err != nil {
		p.Release()
		return Program{}, log, err
	}
	return p, log, nil
}

// Release gives the handle up. The driver keeps the program for as long as any of its kernels lives.
func (p Program) Release() { programs.drop(p.object) }

// HasGlobals reports whether the program has variables that last from one launch to the next. A driver of OpenCL 1.2 has none,
// and refuses the question.
func (p Program) HasGlobals() bool {
	const globalVariableSize = 0x1185
	return query(p.device, getProgramBuildInfo, p.handle, p.device.Handle).size(globalVariableSize) > 0
}

// KernelNames lists the program's kernels.
func (p Program) KernelNames() ([]string, error) {
	const numKernels, kernelNames = 0x1167, 0x1168
	q := query(p.device, getProgramInfo, p.handle)
	if q.size(numKernels) == 0 {
		return nil, q.err
	}
	names := strings.Split(q.text(kernelNames), ";")
	return names, q.err
}

// A Kernel is a cl_kernel. It holds its arguments, so one goroutine at a time may set them and launch it.
type Kernel struct{ object }

// NewKernel creates another instance of the named kernel.
func (p Program) NewKernel(name string) (Kernel, error) {
	f := begin(p.device)
	defer f.end()
	o, err := kernels.create(f, createKernel, p.handle, f.text(name))
	return Kernel{o}, err
}

// Release gives the handle up.
func (k Kernel) Release() { kernels.drop(k.object) }

// SetBytes sets a by-value argument. The driver copies it.
func (k Kernel) SetBytes(index int, value []byte) error {
	f := begin(k.device)
	defer f.end()
	return f.call(setKernelArg, k.handle, uintptr(index), uintptr(len(value)), f.bytes(value))
}

// SetRef sets an argument to a Mem, a Sampler or NULL.
func (k Kernel) SetRef(index int, to Ref) error {
	f := begin(k.device)
	defer f.end()
	f.handle = to.handle
	return f.call(setKernelArg, k.handle, uintptr(index), 8, ref(f, &f.handle))
}

// SetLocal reserves size bytes of local memory for an argument.
func (k Kernel) SetLocal(index, size int) error {
	f := begin(k.device)
	defer f.end()
	return f.call(setKernelArg, k.handle, uintptr(index), uintptr(size), 0)
}

// Address and access qualifiers, as ArgInfo reports them.
const (
	AddressGlobal   = 0x119B
	AddressLocal    = 0x119C
	AddressConstant = 0x119D

	AccessReadOnly  = 0x11A0
	AccessWriteOnly = 0x11A1
	AccessReadWrite = 0x11A2
)

// ArgInfo is the driver's description of a parameter. TypeName leaves typedefs unresolved.
type ArgInfo struct {
	Name, TypeName  string
	Address, Access int
	Const           bool
}

// KernelInfo is the driver's description of a kernel.
type KernelInfo struct {
	Name          string
	Args          []ArgInfo
	MaxGroupSize  int
	RequiredGroup [3]int // zeros unless the kernel has reqd_work_group_size
	LocalMemory   int    // before any argument is set
	// Missing is set if the driver lists the kernel and then cannot create it. Only Name is then known.
	Missing bool
}

// Describe describes every kernel of p, as built for d.
func (p Program) Describe(d *Device) ([]KernelInfo, error) {
	names, err := p.KernelNames()
	if err != nil {
		return nil, err
	}
	infos := make([]KernelInfo, len(names))
	for i, name := range names {
		if infos[i], err = p.describe(d, name); err != nil {
			return nil, err
		}
	}
	return infos, nil
}

func (p Program) describe(d *Device, name string) (KernelInfo, error) {
	k, err := p.NewKernel(name)
	if errors.Is(err, InvalidKernelName) {
		return KernelInfo{Name: name, Missing: true}, nil
	} else if err != nil {
		return KernelInfo{}, err
	}
	defer k.Release()
	const numArgs = 0x1191
	kernel, group := query(d, getKernelInfo, k.handle), query(d, getKernelWorkGroupInfo, k.handle, d.Handle)
	info := KernelInfo{
		Name:          name,
		Args:          make([]ArgInfo, kernel.uint(numArgs)),
		MaxGroupSize:  group.size(0x11B0),
		RequiredGroup: value[[3]int](group, 0x11B1),
		LocalMemory:   group.size(0x11B2),
	}
	err = errors.Join(kernel.err, group.err)
	for i := range info.Args {
		const constQualifier = 1
		q := query(d, getKernelArgInfo, k.handle, uintptr(i))
		info.Args[i] = ArgInfo{
			Address:  q.uint(0x1196),
			Access:   q.uint(0x1197),
			TypeName: q.text(0x1198),
			Const:    q.size(0x1199)&constQualifier != 0,
			Name:     q.text(0x119A),
		}
		err = errors.Join(err, q.err)
	}
	return info, err
}
