// groupscan.cl for a CPU, whose work-groups have one work-item.

#define GROUP 1
#define KERNEL kernel __attribute__((reqd_work_group_size(1, 1, 1)))
#define SYNC()
#define SCAN_CELLS 1

static inline SUM group_scan(SUM v, SUM *total, local SUM *cells) {
	*total = v;
	return 0;
}
