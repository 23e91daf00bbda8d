package perfetto

import (
	"slices"

	"flamebook/importers/internal/formattest"
)

var number, str, message = formattest.ProtoNumber, formattest.ProtoText, formattest.ProtoMessage

func packetOn(sequence int64, fields ...[]byte) []byte {
	return message(1, number(10, sequence), slices.Concat(fields...))
}

func named(iid int64, name string) []byte { return slices.Concat(number(1, iid), str(2, name)) }

// begin clears a sequence and defines three stacks: main;knead(), main;a.b and main with an unnamed frame.
func begin(sequence int64, more ...[]byte) []byte {
	frame := func(iid, name, mapping int64) []byte {
		return message(6, number(1, iid), number(2, name), number(3, mapping), number(4, 16*iid))
	}
	return packetOn(sequence, number(13, 1), slices.Concat(more...), message(12,
		message(7, number(1, 1), number(2, 1, 2)), message(7, number(1, 2), number(2, 1, 3)), message(7, number(1, 3), number(2, 1, 4)),
		frame(1, 1, 1), frame(2, 2, 1), frame(3, 3, 2), frame(4, 0, 1),
		message(5, named(1, "main")), message(5, named(2, "_Z5kneadv")), message(5, named(3, "a.b")),
		message(19, number(1, 1), number(2, 1), number(7, 1, 2)), message(19, number(1, 2), number(7, 3)),
		message(16, named(1, "\xab\xcd")), message(17, named(1, "lib")), message(17, named(2, "liboven.so")),
		message(17, named(3, "/data/app/~~x/com.example.bakery-y/base.apk")),
	))
}

// perfDefaults names counters by Perfetto's numbers, and puts times on the monotonic clock.
func perfDefaults(timebase int64, followers ...int64) []byte {
	counters := message(1, number(4, timebase))
	for _, follower := range followers {
		counters = append(counters, message(4, number(1, follower))...)
	}
	return message(59, number(58, 3), message(12, counters))
}

func perfSampleOn(sequence, time, cpu, tid, stack int64, readings ...int64) []byte {
	return packetOn(sequence, number(13, 2), number(8, time),
		message(66, number(1, cpu), number(2, 40), number(3, tid), number(4, stack), number(6, readings[0]), number(7, readings[1:]...)))
}

// heapDump takes a stack's running totals: bytes and count allocated, then freed.
func heapDump(heap string, time, stack int64, totals [4]int64, more ...[]byte) []byte {
	sample := message(2, number(1, stack), number(2, totals[0]), number(5, totals[1]), number(3, totals[2]), number(6, totals[3]))
	return message(5, number(1, 40), str(11, heap), number(9, time), sample, slices.Concat(more...))
}

// javaDump has a Shop whose two Carts share an array, and a weak reference to a third Cart.
func javaDump() []byte {
	object := func(kind, size int64, targets ...int64) []byte {
		return message(2, number(7, 1), number(2, kind), number(3, size), number(6, 100), number(5, targets...))
	}
	class := func(id int64, name string, size, super, kind int64, fields ...int64) []byte {
		return message(9, number(1, id), str(3, name), number(4, size), number(5, super), number(7, kind), number(6, fields...))
	}
	return slices.Concat(
		packetOn(6, number(8, 9000), message(56, number(1, 40), number(5, 1), message(7, number(1, 101, 101)),
			message(2, number(1, 101), number(2, 1), number(5, 102, 103, 105)),
			object(2, 0, 4), object(2, 0, 4), object(3, 400, 0), object(4, 0, 6), object(2, 0, 0))),
		packetOn(6, number(8, 9000), message(56, number(1, 40), number(6, 1),
			class(1, "Shop", 16, 0, 1, 1, 2, 3), class(2, "a", 24, 0, 1, 4), class(3, "a[]", 0, 0, 4),
			class(4, "java.lang.ref.WeakReference", 32, 5, 9), class(5, "java.lang.ref.Reference", 32, 0, 1, 5),
			message(4, named(1, "a Shop.first")), message(4, named(2, "a Shop.second")), message(4, named(3, "Shop.last")),
			message(4, named(4, "a[] a.c")), message(4, named(5, "java.lang.Object java.lang.ref.Reference.referent")))),
	)
}

func bakery() []byte {
	const cpuClock, pageFaults, instructions = 1, 2, 11
	clock := func(id, time int64) []byte { return message(1, number(1, id), number(2, time)) }
	return slices.Concat(
		begin(2, perfDefaults(cpuClock, instructions)),
		perfSampleOn(2, 10, 0, 41, 1, 100, 1000),
		perfSampleOn(2, 20, 0, 99, 0, 250, 1500), // no stack, but the next counts from it
		perfSampleOn(2, 25, 1, 41, 3, 30, 7),
		perfSampleOn(2, 30, 0, 42, 2, 370, 1900),
		begin(3, perfDefaults(pageFaults)),
		perfSampleOn(3, 40, 0, 41, 1, 16),
		begin(4),
		packetOn(4, message(37, heapDump("libc.malloc", 50, 1, [4]int64{400, 4}), heapDump("com.android.art", 50, 2, [4]int64{64, 2, 32, 1}))),
		packetOn(4, message(37, number(7, 1), heapDump("libc.malloc", 60, 1, [4]int64{500, 5, 300, 3}))),
		javaDump(),
		packetOn(1, message(6, clock(6, 1000), clock(3, 0), clock(4, 0))),
		packetOn(1, message(2, message(1, number(1, 40), str(3, "com.example.bakery")), message(2, number(1, 41), str(2, "Oven"), number(3, 40)))),
		packetOn(0, message(64, str(1, "com.example.bakery"), message(3, str(1, "a"), str(2, "Cart"),
			message(3, str(1, "c"), str(2, "items")), message(4, str(1, "b"), str(2, "total")), message(4, str(1, "b"), str(2, "add"))))),
	)
}
