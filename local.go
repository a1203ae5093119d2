package oclrun

// KernelLimits are what a built kernel needs of its work-groups and of local memory.
type KernelLimits struct {
	// MaxGroupSize is the number of work-items in a group that the kernel is sure to run with. A GPU may take more.
	MaxGroupSize int
	// RequiredGroup is the kernel's reqd_work_group_size, or zeros.
	RequiredGroup [3]int
	// LocalMemory is the number of bytes of local memory that the kernel declares in its body.
	LocalMemory int64
}

// Limits returns the kernel's limits.
func (k *Kernel) Limits() KernelLimits {
	info := k.inner().Info()
	if info == nil {
		return KernelLimits{}
	}
	limits := KernelLimits{MaxGroupSize: info.MaxGroupSize, RequiredGroup: info.RequiredGroup}
	if info.OwnLocal {
		limits.LocalMemory = int64(info.LocalBase)
	}
	return limits
}
