package oclrun_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

const particles = `
typedef struct { int id; float3 speed; float3 direction; } Particle;
kernel void show(global float *out, Particle p) {
	out[0] = p.id; vstore3(p.speed, 0, out + 1); vstore3(p.direction, 0, out + 4); out[7] = sizeof p;
}
kernel void push(global Particle *ps, float by) {
	size_t i = get_global_id(0);
	ps[i].id++;
	ps[i].speed += by * ps[i].direction;
}`

type particle struct {
	ID               int32
	Speed, Direction [3]float32
}

func particleAt(i int) particle {
	f := float32(i % 1000)
	return particle{int32(i), [3]float32{f, f + 1, f + 2}, [3]float32{1, 2, 3}}
}

func pushed(i int) particle {
	p := particleAt(i)
	p.ID++
	p.Speed = [3]float32{p.Speed[0] + 2, p.Speed[1] + 4, p.Speed[2] + 6}
	return p
}

func TestStructByValue(t *testing.T) {
	want := []float32{9, 1, 2, 3, 4, 5, 6, 48}
	speed, direction := [3]float32{1, 2, 3}, [3]float32{4, 5, 6}
	for name, value := range map[string]any{
		"plain": particle{9, speed, direction},
		"by name": struct {
			Direction [3]float32
			id        int
			SPEED     [3]float64
		}{direction, 9, [3]float64{1, 2, 3}},
		"by position": struct {
			A    int32
			B, C [3]float32
		}{9, speed, direction},
		"padded by hand": struct {
			ID        int32
			_         [12]byte
			Speed     [3]float32
			_         float32
			Direction [3]float32
			_         float32
		}{ID: 9, Speed: speed, Direction: direction},
	} {
		t.Run(name, func(t *testing.T) {
			got := make([]float32, 8)
			check(t, oclrun.Run(kernel(t, particles, "show"), 1, got, value))
			wantEqual(t, got, want)
		})
	}
}

func TestBlankFieldStandsForAMember(t *testing.T) {
	direction := [3]float32{4, 5, 6}
	for name, value := range map[string]any{
		"at its position": struct {
			ID        int32
			_         byte
			Direction [3]float32
		}{ID: 9, Direction: direction},
		"of its type": struct {
			_, Direction [3]float32
			ID           int32
		}{ID: 9, Direction: direction},
		"over its bytes": struct {
			ID        int32
			_         [28]byte
			Direction [3]float32
			_         float32
		}{ID: 9, Direction: direction},
	} {
		t.Run(name, func(t *testing.T) {
			got := make([]float32, 8)
			check(t, oclrun.Run(kernel(t, particles, "show"), 1, got, value))
			wantEqual(t, got, []float32{9, 0, 0, 0, 4, 5, 6, 48})
		})
	}
}

func TestStructSlices(t *testing.T) {
	most := ocltest.Scale(400_000, 2000)
	before, after := fill(most, particleAt), fill(most, pushed)
	onEveryPath(t, func(t *testing.T, rt *oclrun.Runtime) {
		for _, n := range []int{3, most} {
			ps := slices.Clone(before[:n])
			check(t, oclrun.Run(must(rt.Kernel(particles, "push"))(t), n, ps, 2))
			wantEqual(t, ps, after[:n])
		}
	})
}

func TestStructMismatches(t *testing.T) {
	type v = [3]float32
	for want, value := range map[string]any{
		"member direction has no field": struct {
			ID    int32
			Speed v
		}{},
		"member direction has no field, and no _": struct {
			ID    int32
			_     [12]byte
			Speed v
			_     float32
		}{},
		"field Mass has no member": struct {
			ID                     int32
			Speed, Direction, Mass v
		}{},
		"member id: float32": struct {
			ID               float32
			Speed, Direction v
		}{},
		"member speed: [4]float32 has 4": struct {
			ID               int32
			Speed, Direction [4]float32
		}{},
		"named after member direction": struct {
			ID                  int32
			Direction, Velocity v
		}{},
		"member Speed: []float32 is not plain data": struct {
			ID               int32
			Speed, Direction []float32
		}{},
		"not a pointer":        &particle{},
		"int cannot stand for": 3,
	} {
		err := oclrun.Run(kernel(t, particles, "show"), 1, make([]float32, 8), value)
		wantArgError(t, err, "p", want, "struct{ Id int32; Speed [3]float32; Direction [3]float32 }")
	}
	type wide struct {
		ID               int
		Speed, Direction v
	}
	ps := []wide{{ID: 1}, {ID: 1 << 40}}
	wantArgError(t, oclrun.Run(kernel(t, particles, "push"), 2, ps, 1), "ps", "element 1, member id", "1099511627776")
	wantEqual(t, ps, []wide{{ID: 1}, {ID: 1 << 40}})
}

func TestNestedStructsArraysEnumsAndAttributes(t *testing.T) {
	const source = `
#define PAIR(T, name) typedef struct name##_s { T first, second; } name
#define COUNT (1 + 2)
PAIR(short, Pair);
enum Mode { OFF, ON = 5 };
struct __attribute__((packed)) Tight { char c; long l; };
typedef float Row[2];
typedef struct Outer Outer;
struct Outer {
	uchar flag;
	Pair pairs[COUNT];
#ifdef NOT_DEFINED
	double absent;
#elif __OPENCL_VERSION__ >= 100
	struct Tight tight;
#endif
	int far __attribute__((aligned(64))), length;
	enum Mode mode;
	Row grid[2];
	struct { bool on; unsigned long big; } inner;
	struct { ushort2 lent; };
};
kernel void k(global struct Outer *o) {
	o += get_global_id(0);
	o->flag++; o->pairs[2].second += o->pairs[0].first; o->tight.l += o->tight.c; o->far += o->length;
	o->mode = ON; o->grid[1][0] += o->grid[0][1]; o->inner.on = !o->inner.on; o->inner.big++; o->lent.y += o->lent.x;
}`
	type mode int32
	type outer struct {
		Flag  uint8
		Pairs [3]struct{ First, Second int16 }
		Tight struct {
			C int8
			L int64
		}
		Far, Length int
		Mode        mode
		Grid        [2][2]float32
		Inner       struct {
			On  bool
			Big uint64
		}
		Lent [2]uint16
	}
	var o outer
	o.Flag, o.Pairs[0].First, o.Pairs[2].Second, o.Tight.C, o.Tight.L = 200, -3, 10, -1, 1<<40
	o.Far, o.Length, o.Grid, o.Inner.Big, o.Lent = 7, 8, [2][2]float32{{1, 2}, {3, 4}}, 1<<63, [2]uint16{5, 6}
	got := []outer{o, o}
	check(t, oclrun.Run(source, 2, got))
	o.Flag, o.Pairs[2].Second, o.Tight.L, o.Far, o.Mode = 201, 7, 1<<40-1, 15, 5
	o.Grid[1][0], o.Inner.On, o.Inner.Big, o.Lent[1] = 5, true, 1<<63+1, 11
	wantEqual(t, got, []outer{o, o})
}

func TestEnumsHaveTheSignOfTheirConstants(t *testing.T) {
	const source = `typedef enum { LOW = 1, HIGH = 1u << 31, } Flags; typedef enum { OFF, ON } Switch;
kernel void k(global Flags *flags, Flags add, global Switch *s) { *flags |= add; *s = (Switch)-1; }`
	flags, s := 1, 0
	check(t, oclrun.Run(source, 1, &flags, 1<<31, &s))
	wantEqual(t, []int{flags, s}, []int{1<<31 + 1, -1})
}

func TestUnionsGoThroughRaw(t *testing.T) {
	const source = `
typedef union { float f; uint u; long wide; } Either;
typedef struct { int tag; union { int i; float f; }; } Tagged;
struct Hidden;
kernel void k(global Either *out, Either in, global const Tagged *t, global struct Hidden *h) { out[0].u = in.u + t->i; }`
	out, in, tagged := make([]byte, 8), make([]byte, 8), []byte{0, 0, 0, 0, 2, 0, 0, 0}
	binary.LittleEndian.PutUint32(in, math.Float32bits(1.5))
	check(t, oclrun.Run(source, 1, ocl.Out(ocl.Raw(out)), ocl.Raw(in), ocl.Raw(tagged), ocl.Raw([]byte{1})))
	if got, want := binary.LittleEndian.Uint32(out), math.Float32bits(1.5)+2; got != want {
		t.Errorf("got %#x, want %#x", got, want)
	}
	wantArgError(t, oclrun.Run(source, 1, ocl.Raw(out), int64(1), nil, nil), "in", "ocl.Raw", "8 bytes")
	wantArgError(t, oclrun.Run(source, 1, ocl.Raw(out), ocl.Raw(in[:4]), nil, nil), "in", "8 bytes, not 4")
	wantArgError(t, oclrun.Run(source, 1, ocl.Raw(out[:6]), ocl.Raw(in), nil, nil), "out", "6 bytes")
	wantArgError(t, oclrun.Run(source, 1, ocl.Raw(out), ocl.Raw(in), []struct{ Tag, I int32 }{{}}, nil), "t", "ocl.Raw")
}

func TestNestingLimits(t *testing.T) {
	type node struct {
		ID   int32
		Next *node
	}
	type rows []rows
	push := kernel(t, particles, "push")
	wantArgError(t, oclrun.Run(push, 1, []node{{}}, 1), "ps", "not plain data")
	wantArgError(t, oclrun.Run(push, 1, rows{{}}, 1), "ps", "slice of slices")

	deep := reflect.TypeFor[int32]()
	var source strings.Builder
	source.WriteString("typedef int T0;\n")
	for i := range 70 {
		deep = reflect.StructOf([]reflect.StructField{{Name: "V", Type: deep}})
		fmt.Fprintf(&source, "typedef struct { T%d v; } T%d;\n", i, i+1)
	}
	wantArgError(t, oclrun.Run(push, 1, reflect.New(deep).Interface(), 1), "ps", "64 deep")
	wantError(t, oclrun.Run(source.String()+"kernel void k(global T70 *p) {}", 1, nil), "T70", "64 deep")
}
