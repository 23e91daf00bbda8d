// A program with what makes naming hard: inlining across a header, templates, overloads, lambdas,
// functions that other files cannot call, and code that the compiler clones or moves.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <vector>

#include "dough.h"

namespace {
struct Timer {
  long ticks = 0;
  void Tick(long by) { ticks += fold(by) % 3; }
};
}

namespace shop {
struct Oven {
  long Heat(int degrees);
  long Heat(double share);
  long warmth = 0;
};

__attribute__((noinline)) long Oven::Heat(int degrees) {
  Timer timer;
  for (int i = 0; i < degrees; i++) {
    warmth += mix<long>(warmth, i);
    timer.Tick(warmth);
  }
  if (degrees < 0) throw std::range_error("cold");
  return warmth + timer.ticks;
}

__attribute__((noinline)) long Oven::Heat(double share) { return Heat(int(share * 1000)) + 1; }
}

static __attribute__((noinline)) long stack(std::vector<long>& trays, int rounds) {
  std::map<long, int> seen;
  for (int round = 0; round < rounds; round++) {
    for (long& tray : trays) tray = fold(tray + round);
    std::sort(trays.begin(), trays.end(), [](long a, long b) { return a % 1009 < b % 1009; });
    seen[trays[0] % 64]++;
  }
  return seen.size();
}

int main(int count, char** words) {
  int rounds = count > 1 ? std::atoi(words[1]) : 1;
  std::vector<long> trays(20000, 7);
  for (size_t i = 0; i < trays.size(); i++) trays[i] += i;
  shop::Oven oven;
  long sum = 0;
  for (int round = 0; round < rounds; round++) sum += oven.Heat(300.0) + stack(trays, 2);
  std::printf("%ld\n", sum);
}
