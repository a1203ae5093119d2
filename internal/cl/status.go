package cl

import "fmt"

// A Status is an OpenCL status code. Any but zero is an error.
type Status int32

// The statuses that oclrun acts on.
const (
	Success                    Status = 0
	DeviceNotFound             Status = -1
	MemObjectAllocationFailure Status = -4
	OutOfResources             Status = -5
	OutOfHostMemory            Status = -6
	BuildProgramFailure        Status = -11
	CommandFailed              Status = -14
	InvalidMemObject           Status = -38
	InvalidBuildOptions        Status = -43
	InvalidKernelName          Status = -46
	InvalidOperation           Status = -59
	PlatformNotFound           Status = -1001
)

// Name returns the status's name in the OpenCL headers, such as "CL_OUT_OF_RESOURCES".
func (s Status) Name() string {
	if known, ok := statuses[s]; ok {
		return known.name
	}
	return "unknown status"
}

// Error gives the name, the number and what they mean.
func (s Status) Error() string {
	meaning := "a code of the driver's own"
	if known, ok := statuses[s]; ok {
		meaning = known.meaning
	}
	return fmt.Sprintf("%s (%d): %s", s.Name(), int32(s), meaning)
}

// An Error is a failed OpenCL call.
type Error struct {
	Call   string
	Status Status
}

func (e *Error) Error() string { return e.Call + ": " + e.Status.Error() }

// Unwrap returns the status.
func (e *Error) Unwrap() error { return e.Status }

var statuses = map[Status]struct{ name, meaning string }{
	0:     {"CL_SUCCESS", "no error"},
	-1:    {"CL_DEVICE_NOT_FOUND", "the platform has no device of that kind"},
	-2:    {"CL_DEVICE_NOT_AVAILABLE", "the device is in use elsewhere or switched off"},
	-3:    {"CL_COMPILER_NOT_AVAILABLE", "the driver has no compiler for kernel source"},
	-4:    {"CL_MEM_OBJECT_ALLOCATION_FAILURE", "the device has no room for a buffer or image"},
	-5:    {"CL_OUT_OF_RESOURCES", "the device lacks the registers or memory for this, or a kernel accessed memory out of bounds"},
	-6:    {"CL_OUT_OF_HOST_MEMORY", "the driver could not allocate host memory"},
	-7:    {"CL_PROFILING_INFO_NOT_AVAILABLE", "the command was not timed, or has not finished"},
	-8:    {"CL_MEM_COPY_OVERLAP", "the source and destination of a copy overlap"},
	-9:    {"CL_IMAGE_FORMAT_MISMATCH", "the two images have different formats"},
	-10:   {"CL_IMAGE_FORMAT_NOT_SUPPORTED", "the device lacks this image format"},
	-11:   {"CL_BUILD_PROGRAM_FAILURE", "the source did not compile"},
	-12:   {"CL_MAP_FAILURE", "the buffer could not be mapped into host memory"},
	-13:   {"CL_MISALIGNED_SUB_BUFFER_OFFSET", "a sub-buffer does not start on the device's alignment"},
	-14:   {"CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", "a command that this one waited for failed"},
	-15:   {"CL_COMPILE_PROGRAM_FAILURE", "the source did not compile"},
	-16:   {"CL_LINKER_NOT_AVAILABLE", "the driver has no linker"},
	-17:   {"CL_LINK_PROGRAM_FAILURE", "the program did not link"},
	-18:   {"CL_DEVICE_PARTITION_FAILED", "the device could not be divided"},
	-19:   {"CL_KERNEL_ARG_INFO_NOT_AVAILABLE", "the driver kept no description of the kernel's parameters"},
	-30:   {"CL_INVALID_VALUE", "an argument of the call is out of range"},
	-31:   {"CL_INVALID_DEVICE_TYPE", "there is no such kind of device"},
	-32:   {"CL_INVALID_PLATFORM", "the platform is not valid"},
	-33:   {"CL_INVALID_DEVICE", "the device is not valid, or not part of the context"},
	-34:   {"CL_INVALID_CONTEXT", "the context is not valid, or objects of two contexts were mixed"},
	-35:   {"CL_INVALID_QUEUE_PROPERTIES", "the device does not offer such a queue"},
	-36:   {"CL_INVALID_COMMAND_QUEUE", "the queue is not valid; after a launch, the kernel has usually accessed memory out of bounds"},
	-37:   {"CL_INVALID_HOST_PTR", "the host pointer does not agree with the buffer's flags"},
	-38:   {"CL_INVALID_MEM_OBJECT", "the buffer or image is not valid"},
	-39:   {"CL_INVALID_IMAGE_FORMAT_DESCRIPTOR", "the image format is not valid"},
	-40:   {"CL_INVALID_IMAGE_SIZE", "the device does not support an image of this size"},
	-41:   {"CL_INVALID_SAMPLER", "the sampler is not valid"},
	-42:   {"CL_INVALID_BINARY", "the program binary is not for this device"},
	-43:   {"CL_INVALID_BUILD_OPTIONS", "the compiler does not know one of the flags"},
	-44:   {"CL_INVALID_PROGRAM", "the program is not valid"},
	-45:   {"CL_INVALID_PROGRAM_EXECUTABLE", "the program has not been built for this device"},
	-46:   {"CL_INVALID_KERNEL_NAME", "the program has no kernel of that name"},
	-47:   {"CL_INVALID_KERNEL_DEFINITION", "the kernel's signature differs between devices"},
	-48:   {"CL_INVALID_KERNEL", "the kernel is not valid"},
	-49:   {"CL_INVALID_ARG_INDEX", "the kernel has no parameter at that position"},
	-50:   {"CL_INVALID_ARG_VALUE", "the argument does not suit the parameter"},
	-51:   {"CL_INVALID_ARG_SIZE", "the argument's size is not the parameter's"},
	-52:   {"CL_INVALID_KERNEL_ARGS", "an argument has not been set"},
	-53:   {"CL_INVALID_WORK_DIMENSION", "a range has one to three dimensions"},
	-54:   {"CL_INVALID_WORK_GROUP_SIZE", "the work-group is too large for this kernel or does not divide the range"},
	-55:   {"CL_INVALID_WORK_ITEM_SIZE", "the work-group is too large in one dimension"},
	-56:   {"CL_INVALID_GLOBAL_OFFSET", "the range's offset is too large for the device"},
	-57:   {"CL_INVALID_EVENT_WAIT_LIST", "the list of events to wait for is not valid"},
	-58:   {"CL_INVALID_EVENT", "the event is not valid"},
	-59:   {"CL_INVALID_OPERATION", "the device cannot do this, or not in its present state"},
	-60:   {"CL_INVALID_GL_OBJECT", "the OpenGL object is not valid"},
	-61:   {"CL_INVALID_BUFFER_SIZE", "the buffer is empty or larger than the device allows"},
	-62:   {"CL_INVALID_MIP_LEVEL", "the mipmap level is not valid"},
	-63:   {"CL_INVALID_GLOBAL_WORK_SIZE", "the range is empty or too large for the device"},
	-64:   {"CL_INVALID_PROPERTY", "a property is unknown, repeated or out of range"},
	-65:   {"CL_INVALID_IMAGE_DESCRIPTOR", "the image's description is not valid"},
	-66:   {"CL_INVALID_COMPILER_OPTIONS", "the compiler does not know one of the flags"},
	-67:   {"CL_INVALID_LINKER_OPTIONS", "the linker does not know one of the flags"},
	-68:   {"CL_INVALID_DEVICE_PARTITION_COUNT", "the device cannot be divided into that many parts"},
	-69:   {"CL_INVALID_PIPE_SIZE", "the pipe is empty or too large"},
	-70:   {"CL_INVALID_DEVICE_QUEUE", "the device-side queue is not valid"},
	-71:   {"CL_INVALID_SPEC_ID", "the program has no such specialization constant"},
	-72:   {"CL_MAX_SIZE_RESTRICTION_EXCEEDED", "an argument is larger than the kernel declares"},
	-1000: {"CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR", "the OpenGL context cannot be shared"},
	-1001: {"CL_PLATFORM_NOT_FOUND_KHR", "the OpenCL library is installed, but no driver is"},
	-9999: {"NVIDIA_ILLEGAL_ACCESS", "a kernel accessed memory out of bounds; NVIDIA's driver then refuses all work until the process ends"},
}
