// The program of bakery.perf.data. It uses no library, so its symbols are the same everywhere.
//
//   g++ -O1 -fno-omit-frame-pointer -fno-optimize-sibling-calls -nostdlib -static-pie -Wl,--build-id \
//       -Wl,-z,noseparate-code -o /tmp/bakery/bakery bakery.cc
//   perf record -N --no-bpf-event -e cpu-clock:u -c 500000 -g -o bakery.perf.data /tmp/bakery/bakery
//   perf script -i bakery.perf.data -F +pid --ns > bakery.perf.txt

static long call(long number, long a, long b) {
  long result;
  asm volatile("xor %%r10, %%r10; syscall" : "=a"(result) : "a"(number), "D"(a), "S"(b), "d"(0) : "rcx", "r10", "r11", "memory");
  return result;
}

volatile long sink;
#define WORK(n) for (volatile long i = 0; i < n * 1000000L; i = i + 1) sink = i; call(39, 0, 0)

struct Oven {
  __attribute__((noinline)) static void Heat(int) { WORK(6); }
};
extern "C" __attribute__((noinline)) void knead() { WORK(4); }
extern "C" __attribute__((noinline)) void bake() { Oven::Heat(220); WORK(2); }

extern "C" void _start() {
  const long fork = 57, exit = 60, wait = 61, prctl = 157, setName = 15;
  if (call(fork, 0, 0) == 0) {
    call(prctl, setName, (long)"night shift 2");
    bake();
  } else {
    knead();
    call(wait, -1, 0);
  }
  call(exit, 0, 0);
}
