//go:build linux && cgo && libdeflate

package gunzip

// #cgo LDFLAGS: -l:libdeflate.a
// #cgo noescape gunzip
// #cgo nocallback gunzip
// #include <libdeflate.h>
//
// static long gunzip(const void *in, size_t in_size, void *out, size_t room) {
//   struct libdeflate_decompressor *d = libdeflate_alloc_decompressor();
//   if (!d) return -1;
//   size_t taken, given;
//   enum libdeflate_result result = libdeflate_gzip_decompress_ex(d, in, in_size, out, room, &taken, &given);
//   libdeflate_free_decompressor(d);
//   return result == LIBDEFLATE_SUCCESS && taken == in_size ? (long)given : -1;
// }
import "C"

import "unsafe"

// Whole inflates one gzip file into a buffer, and returns its size. It reports false for all
// else: damage, joined files, anything after the end, or too little room.
func Whole(buffer, packed []byte) (size int, ok bool) {
	given := C.gunzip(unsafe.Pointer(unsafe.SliceData(packed)), C.size_t(len(packed)), unsafe.Pointer(unsafe.SliceData(buffer)), C.size_t(len(buffer)))
	return int(given), given >= 0
}
