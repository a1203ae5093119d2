package ocl

import "github.com/oclrun/oclrun/internal/cl"

// A Status is an OpenCL status code, an int32. When a driver fails a call, errors.As finds the Status in the error.
// Its method Name returns the name in the OpenCL headers, such as "CL_OUT_OF_RESOURCES", and its method Error adds
// the number and a plain explanation.
type Status = cl.Status

// ErrNoDevice reports that there is no OpenCL library, or no driver with a device. Its message says how to install one.
var ErrNoDevice = cl.ErrNoDevice
