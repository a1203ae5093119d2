package trait

import "testing"

func TestOf(t *testing.T) {
	const pocl = "Portable Computing Language"
	for _, c := range []struct {
		device     Device
		has, lacks Set
	}{
		{Device{Platform: "NVIDIA CUDA", GPU: true}, Discrete | ManyThreads | ReliableFinish | OneThreadAtATime, SharedMemory},
		{Device{Platform: "Unknown", GPU: true}, Discrete | ManyThreads, ReliableFinish | OneThreadAtATime | LazyAllocation | UnderstatesKernelGroup},
		{Device{Platform: "Unknown", GPU: true, UnifiedMemory: true}, SharedMemory | ManyThreads, Discrete},
		{Device{Platform: pocl, DriverVersion: "3.1+debian", CPU: true, UnifiedMemory: true}, SharedMemory, SubBuffersCrash | ManyThreads},
		{Device{Platform: pocl, DriverVersion: "7.1", CPU: true, UnifiedMemory: true}, SubBuffersCrash, ReliableFinish},
		{Device{Platform: "Oclgrind", CPU: true}, Simulated | NotThreadSafe, SharedMemory | Discrete},
	} {
		if got := Of(c.device); !got.Has(c.has) || got&c.lacks != 0 {
			t.Errorf("%+v has %b; want all of %b and none of %b", c.device, got, c.has, c.lacks)
		}
	}
}
