// Hand-written host code for y = a*x + y in float32, in the ways that a C programmer would write it.
// Usage: host PLATFORM:DEVICE JOB saxpy|floor|launch|chain N REPS
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define OK(x) do { cl_int e_ = (x); if (e_) { fprintf(stderr, "line %d: error %d\n", __LINE__, e_); exit(1); } } while (0)

static const char *source =
    "kernel void saxpy(global float *y, global const float *x, float a) { size_t i = get_global_id(0); y[i] += a * x[i]; }";
static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel;
static const char *job;
static size_t n, reps, launches;
static float *x, *y;  // the host arrays in use
static cl_mem dx, dy; // buffers that are kept

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1e6 + t.tv_nsec / 1e3;
}

static int ascending(const void *a, const void *b) {
  double d = *(const double *)a - *(const double *)b;
  return (d > 0) - (d < 0);
}

static cl_mem buffer(cl_mem_flags flags, void *host) {
  cl_int e;
  cl_mem m = clCreateBuffer(context, flags, 4 * n, host, &e);
  OK(e);
  return m;
}

static float *pinned(void) {
  cl_int e;
  float *p = clEnqueueMapBuffer(queue, buffer(CL_MEM_ALLOC_HOST_PTR, 0), 1, CL_MAP_READ | CL_MAP_WRITE, 0, 4 * n, 0, 0, 0, &e);
  OK(e);
  return p;
}

static void launch(cl_mem my, cl_mem mx) {
  float a = 1;
  OK(clSetKernelArg(kernel, 0, sizeof my, &my));
  OK(clSetKernelArg(kernel, 1, sizeof mx, &mx));
  OK(clSetKernelArg(kernel, 2, sizeof a, &a));
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, 0, &n, 0, 0, 0, 0));
  launches++;
}

static void send(void) {
  OK(clEnqueueWriteBuffer(queue, dx, 0, 0, 4 * n, x, 0, 0, 0));
  OK(clEnqueueWriteBuffer(queue, dy, 0, 0, 4 * n, y, 0, 0, 0));
}

static void fetch(cl_mem my) { OK(clEnqueueReadBuffer(queue, my, 1, 0, 4 * n, y, 0, 0, 0)); }

static void textbook(void) {
  cl_mem mx = buffer(CL_MEM_COPY_HOST_PTR, x), my = buffer(CL_MEM_COPY_HOST_PTR, y);
  launch(my, mx);
  fetch(my);
  OK(clReleaseMemObject(mx));
  OK(clReleaseMemObject(my));
}

static void reused(void) {
  send();
  launch(dy, dx);
  fetch(dy);
}

static void alone(void) {
  launch(dy, dx);
  OK(clFinish(queue));
}

static void chain(void) {
  for (int i = 0; i < 1000; i++) launch(dy, dx);
  OK(clFinish(queue));
}

// report times f. A resident f works on the kept buffers only, so the data is moved outside the timing.
static void report(const char *contender, void (*f)(void), int resident) {
  double *times = malloc(reps * sizeof *times);
  for (size_t i = 0; i < n; i++) x[i] = i % 97 + 1, y[i] = i % 13;
  launches = 0;
  if (resident) send();
  f();
  for (size_t i = 0; i < reps; i++) {
    double start = now();
    f();
    times[i] = now() - start;
  }
  if (resident) fetch(dy);
  for (size_t i = 0; i < n; i++) {
    if (y[i] != i % 13 + launches * (i % 97 + 1)) {
      fprintf(stderr, "%s is wrong at element %zu\n", contender, i);
      exit(1);
    }
  }
  qsort(times, reps, sizeof *times, ascending);
  printf("%s\t%s\t%.2f\n", job, contender, times[reps / 2]);
  free(times);
}

int main(int argc, char **argv) {
  cl_platform_id platforms[16];
  cl_device_id devices[64];
  unsigned p, d;
  cl_int e;
  if (argc != 6 || sscanf(argv[1], "%u:%u", &p, &d) != 2 || p >= 16 || d >= 64) return 2;
  job = argv[2], n = atol(argv[4]), reps = atol(argv[5]);
  OK(clGetPlatformIDs(16, platforms, 0));
  OK(clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 64, devices, 0));
  context = clCreateContext(0, 1, &devices[d], 0, 0, &e);
  OK(e);
  queue = clCreateCommandQueue(context, devices[d], 0, &e);
  OK(e);
  cl_program program = clCreateProgramWithSource(context, 1, &source, 0, &e);
  OK(e);
  OK(clBuildProgram(program, 1, &devices[d], "", 0, 0));
  kernel = clCreateKernel(program, "saxpy", &e);
  OK(e);
  x = aligned_alloc(4096, 4 * n), y = aligned_alloc(4096, 4 * n);
  dx = buffer(0, 0), dy = buffer(0, 0);

  if (!strcmp(argv[3], "launch")) {
    report("C, launch and wait", alone, 1);
  } else if (!strcmp(argv[3], "chain")) {
    report("C, launches and one wait", chain, 1);
  } else {
    if (strcmp(argv[3], "floor")) {
      report("C, textbook", textbook, 0);
      report("C, reused buffers", reused, 0);
      report("floor: kernel alone", alone, 1);
    }
    x = pinned(), y = pinned();
    report("floor: already pinned", reused, 0);
  }
  return 0;
}
