// The program of the Mach-O files beside it. It uses no library, so any clang can build it.
//
//   for cpu in arm64 x86_64; do
//     clang++ --target=$cpu-apple-macos11 -O1 -g -fdebug-compilation-dir=/tmp/bakery -c tray.cc -o $cpu.o
//     ld64.lld -arch $cpu -platform_version macos 11 11 -e _start -no_adhoc_codesign -o $cpu $cpu.o
//   done
//   llvm-lipo -create arm64 x86_64 -output tray && dsymutil arm64 -o tray.dSYM && llvm-strip -x tray
//   mv tray.dSYM/Contents/Resources/DWARF/{arm64,tray}
//   llvm-objdump -d arm64 | grep -oE '^1[0-9a-f]{8}' | sed s/^/0x/ |
//     llvm-symbolizer -a --output-style=GNU --no-demangle -e tray.dSYM/Contents/Resources/DWARF/tray > tray.frames
#include "dough.h"

volatile long sink;

extern "C" __attribute__((noinline)) void knead(long dough) { sink = fold(dough); }

static __attribute__((noinline)) void rest(long time) { sink = sink + time * time; }

struct Tray {
  __attribute__((noinline)) static void Fill(int count) {
    for (int i = 0; i < count; i++) {
      knead(mix<long>(sink, i));
      rest(i);
    }
  }
};

extern "C" void start() { Tray::Fill(sink); }
