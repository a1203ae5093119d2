package match

import (
	"errors"
	"fmt"
	"image"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/arg"
	"github.com/oclrun/oclrun/internal/build"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/grid"
	"github.com/oclrun/oclrun/internal/operand"
	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

// signatureOf describes a kernel on a made-up device. Each parameter is a space and a type, and "out" is writable global memory.
func signatureOf(traits trait.Set, params ...string) *Signature {
	k := &build.Kernel{Name: "k", MaxGroupSize: 256}
	for i, p := range params {
		space, name, _ := strings.Cut(p, " ")
		spaces := map[string]spec.Space{"out": spec.Global, "global": spec.Global, "constant": spec.Constant, "local": spec.Local, "private": spec.Private}
		t := spec.Builtin(name)
		if name == "image2d_t" {
			t = &spec.Type{Name: name, Kind: spec.Image}
		}
		k.Params = append(k.Params, build.Param{Param: spec.Param{Name: fmt.Sprint("p", i), Space: spaces[space], Writable: space == "out", Type: t}})
	}
	device := &cl.Device{
		Traits: traits, AddressBits: 64, ComputeUnits: 1, MaxGroupSize: 1024, MaxGroupSizes: [3]int{1024, 1024, 64},
		LocalMemory: 1024, ConstantMemory: 64, MaxImage2D: [2]int{8, 8},
	}
	rgba := func(cl.MemFlags, cl.ImageType) ([]cl.ImageFormat, error) {
		return []cl.ImageFormat{{Order: cl.OrderRGBA, Type: cl.UnormInt8}}, nil
	}
	return New(k, Device{device, rgba}, spec.Float32)
}

func bind(s *Signature, size ocl.Range, args ...any) (*Call, error) {
	c := new(Call)
	c.Reset(s)
	for _, value := range args {
		c.Add(value)
	}
	return c, c.Finish(grid.Range(size).Open())
}

// storage is a Buffer's, with no memory.
type storage struct{ plan *pack.Plan }

func (s *storage) Len() int         { return 8 }
func (s *storage) Plan() *pack.Plan { return s.plan }
func (s *storage) Usable() error    { return nil }

// buffers returns a function that makes slices of one Buffer of eight float32.
func buffers() func(lo, hi int) any {
	plan, _ := pack.Native(reflect.TypeFor[float32]())
	all := operand.Array{Elem: reflect.TypeFor[float32](), Len: 8, Storage: &storage{plan}}
	return func(lo, hi int) any {
		ref := operand.NewRef(all.Part(lo, hi), true)
		return &ref
	}
}

func (a Arg) String() string {
	text := [...]string{"null", fmt.Sprintf("%d", a.Bytes), "local", "host", "resident", fmt.Sprint("alias of ", a.Same), "picture", "sampler"}[a.Kind]
	if size := a.Size + a.LocalBytes; size > 0 {
		text += fmt.Sprint(" ", size)
	}
	for i, word := range []string{" unsent", " received", " copy"} {
		if []bool{!a.Sent(), a.Receive, a.Private}[i] {
			text += word
		}
	}
	return text
}

func TestBinds(t *testing.T) {
	x, b := make([]float32, 8), buffers()
	for want, c := range map[string]struct {
		params []string
		args   []any
	}{
		"[host 32 received [0 0 32 64] [255 255]]": {[]string{"out float", "private float", "private short"}, []any{x, 2.5, -1}},
		"[host 8 unsent received null]":            {[]string{"out float", "out float"}, []any{ocl.Out(make([]float64, 2)), nil}},
		"[host 32 host 4]":                         {[]string{"out double", "constant int"}, []any{ocl.In(mat.NewDense(2, 2, nil).T()), new(int)}},
		"[host 32 received alias of 0]":            {[]string{"global float", "out float"}, []any{x, x}},
		"[host 16 received copy host 32]":          {[]string{"out float", "global float"}, []any{x[4:], x}},
		"[resident 16 received resident 16]":       {[]string{"out float", "global float4"}, []any{b(0, 4), b(4, 8)}},
		"[resident 16 received copy resident 8]":   {[]string{"out float", "global float"}, []any{b(0, 4), b(3, 5)}},
		"[resident 32 copy local 64]":              {[]string{"out float", "local float4"}, []any{ocl.In(b(0, 8)), ocl.Local(4, ocl.Auto)}},
		"[picture 16]":                             {[]string{"private image2d_t"}, []any{image.NewRGBA(image.Rect(0, 0, 2, 2))}},
	} {
		if call, err := bind(signatureOf(0, c.params...), ocl.Dim(4), c.args...); err != nil || fmt.Sprint(call.Args) != want {
			t.Errorf("got %v and %v, want %s", call.Args, err, want)
		}
	}
}

type panicking struct{ mat.Matrix }

func TestRefuses(t *testing.T) {
	x, b := make([]float32, 8), buffers()
	for want, c := range map[string]struct {
		params []string
		args   []any
		index  int
	}{
		"it has no argument":           {[]string{"out float", "private int"}, []any{x}, 1},
		"pass one for each":            {[]string{"out float"}, []any{"wrong too", 1}, 1},
		"out of range":                 {[]string{"private uchar"}, []any{256}, 0},
		"it is empty":                  {[]string{"out float"}, []any{x[:0]}, 0},
		"a multiple of 4":              {[]string{"global float4"}, []any{x[:7]}, 0},
		"constant memory holds 64":     {[]string{"constant double4"}, []any{make([]float64, 12)}, 0},
		"may write both":               {[]string{"out float", "out float"}, []any{b(0, 4), b(3, 5)}, 1},
		"UploadAs":                     {[]string{"global double"}, []any{b(0, 8)}, 0},
		"the device has 1024":          {[]string{"local float"}, []any{ocl.Local(257, ocl.Float32)}, 0},
		"lacks this format":            {[]string{"private image2d_t"}, []any{image.NewGray(image.Rect(0, 0, 2, 2))}, 0},
		"one of its methods panicked":  {[]string{"global double"}, []any{panicking{}}, 0},
		"cannot write this parameter":  {[]string{"global float"}, []any{ocl.Out(x)}, 0},
		"local memory takes ocl.Local": {[]string{"local float"}, []any{x}, 0},
	} {
		var refused *arg.Error
		_, err := bind(signatureOf(0, c.params...), ocl.Dim(4), c.args...)
		if !errors.As(err, &refused) || refused.Index != c.index || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want argument %d refused with %q", err, c.index, want)
		}
	}
}

func TestLimitsFollowTraits(t *testing.T) {
	for _, c := range []struct {
		traits trait.Set
		size   ocl.Range
		ok     bool
	}{
		{0, ocl.Dim(1024).Group(512), false}, {trait.UnderstatesKernelGroup, ocl.Dim(1024).Group(512), true},
		{0, ocl.Dim(1).Offset(1 << 31), true}, {trait.SignedOffset, ocl.Dim(1).Offset(1 << 31), false},
	} {
		if _, err := bind(signatureOf(c.traits), c.size); (err == nil) != c.ok {
			t.Errorf("%v with traits %b: %v", c.size, c.traits, err)
		}
	}
}

func TestReusedCallTakesItsNewRange(t *testing.T) {
	var c Call
	plain, local := signatureOf(0), signatureOf(0, "local float")
	for _, step := range []struct{ local, size, group int }{{0, 64, 64}, {0, 64, 64}, {0, 32, 32}, {8, 32, 8}, {16, 32, 16}, {0, 32, 32}} {
		if c.Reset(plain); step.local > 0 {
			c.Reset(local)
			c.Add(ocl.Local(step.local, ocl.Float32))
		}
		if err := c.Finish(grid.Request{Size: grid.ExtentOf(step.size)}); err != nil || c.Launch.Size[0] != step.size || c.Launch.Group[0] != step.group {
			t.Errorf("%+v: got %+v and %v", step, c.Launch, err)
		}
	}
}

// A panic that is not in a caller's method is a bug, and must not be passed off as the caller's.
func TestOwnPanicsAreNotHidden(t *testing.T) {
	s := signatureOf(0, "private image2d_t")
	s.params[0].device.ImageFormats = nil
	defer func() {
		if recover() == nil {
			t.Error("there was no panic")
		}
	}()
	_, _ = bind(s, ocl.Dim(1), image.NewRGBA(image.Rect(0, 0, 1, 1)))
}
