// This goes before a source whose kernel is to run on a piece of its range, and makes the whole range what it sees.
//
// Any function may ask for an id or a size, and only the launch's offset reaches them all. So a piece is launched in three
// dimensions, with an offset that holds the piece's first group along the dimension OCLRUN_LAST, the number of groups
// there, and the low bits of the range's own offset there. OCLRUN_OFFSET(d) has the rest of that offset.

#define OCLRUN_FUNCTION __attribute__((always_inline)) size_t

OCLRUN_FUNCTION oclrun_group_id(uint d) { return get_group_id(d) + (d == OCLRUN_LAST ? get_global_offset(0) : 0); }
OCLRUN_FUNCTION oclrun_num_groups(uint d) { return d == OCLRUN_LAST ? get_global_offset(1) : get_num_groups(d); }
OCLRUN_FUNCTION oclrun_global_offset(uint d) { return OCLRUN_OFFSET(d) + (d == OCLRUN_LAST ? get_global_offset(2) : 0); }
OCLRUN_FUNCTION oclrun_global_size(uint d) { return oclrun_num_groups(d) * get_local_size(d); }
OCLRUN_FUNCTION oclrun_place(uint d) { return oclrun_group_id(d) * get_local_size(d) + get_local_id(d); }
OCLRUN_FUNCTION oclrun_global_id(uint d) { return oclrun_global_offset(d) + oclrun_place(d); }
__attribute__((always_inline)) uint oclrun_work_dim(void) { return OCLRUN_LAST + 1; }

#undef get_group_id
#undef get_num_groups
#undef get_global_offset
#undef get_global_size
#undef get_global_id
#undef get_work_dim
#define get_group_id oclrun_group_id
#define get_num_groups oclrun_num_groups
#define get_global_offset oclrun_global_offset
#define get_global_size oclrun_global_size
#define get_global_id oclrun_global_id
#define get_work_dim oclrun_work_dim

#if __OPENCL_C_VERSION__ >= 200 // before that, a source may define its own
OCLRUN_FUNCTION oclrun_global_linear_id(void) {
	return (oclrun_place(2) * oclrun_global_size(1) + oclrun_place(1)) * oclrun_global_size(0) + oclrun_place(0);
}
#undef get_global_linear_id
#define get_global_linear_id oclrun_global_linear_id
#endif
