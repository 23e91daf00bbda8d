package large

import (
	"io"
	"math/rand/v2"
)

// Gecko writes a raw Firefox profile of at least size bytes: four processes of two
// threads, each with its own tables. Half of it is samples and a quarter markers.
func Gecko(w io.Writer, size int64) (samples int, err error) {
	const processes, threads = 4, 2
	random, out := rand.New(rand.NewPCG(9, 1)), newJSONWriter(w)
	for process := range processes {
		out.separate(process - 1)
		out.printf(`{"libs":[{"start":%d,"end":%d,"offset":0,"name":"libxul.so","path":"/usr/lib/firefox/libxul.so",`, geckoBase, geckoBase+1<<28)
		out.printf(`"codeId":"c2aabeec07326243"}],"meta":{"version":34,"startTime":%d.989,"interval":1,"stackwalk":1,`, 1798166537883+process*900)
		out.printf(`"sampleUnits":{"time":"ms","eventDelay":"ms","threadCPUDelta":"ns"}},"threads":[`)
		for thread := range threads {
			out.separate(thread)
			out.printf(`{"processType":"tab","name":%q,"pid":%d,"tid":%d,`, []string{"GeckoMain", "DOM Worker"}[thread], 2000+process*100, 2000+process*100+thread)
			samples += writeGeckoTables(out, random, size/(processes*threads)+1)
			out.printf("}")
		}
		out.printf(`],"processes":[`)
		if process > 0 {
			out.printf("]}")
		}
	}
	out.printf("]}")
	return samples, out.flush()
}

const geckoBase = 0x7fc5a0000000

func writeGeckoTables(out *jsonWriter, random *rand.Rand, size int64) (samples int) {
	const bytesPerStack, stacksPerFrame = 100, 8
	end := out.written + size
	tree := growCallTree(random, int(size/bytesPerStack)+4)
	frames := len(tree.callers)/stacksPerFrame + 1

	out.printf(`"samples":{"schema":{"stack":0,"time":1,"eventDelay":2,"argumentValues":3,"threadCPUDelta":4},"data":[`)
	for until, node, now := out.written+size/2, 1, 0.0; out.written < until && out.err == nil; samples++ {
		node, now = tree.next(random, node), now+0.9+random.Float64()/5
		out.separate(samples)
		out.printf("[%d,%.6f,%.6f,null,%d]", node, now, random.Float64()*8, random.IntN(1_000_000))
	}
	out.printf(`]},"stackTable":{"schema":{"prefix":0,"frame":1},"data":[[null,0]`)
	for _, caller := range tree.callers[1:] {
		out.printf(",[%d,%d]", caller, popular(random, frames))
	}
	out.printf(`]},"frameTable":{"schema":{"location":0,"relevantForJS":1,"innerWindowID":2,"implementation":3,`)
	out.printf(`"line":4,"column":5,"category":6,"subcategory":7},"data":[[0,false,0]`)
	for frame := 1; frame < frames; frame++ {
		if frame%3 == 0 {
			out.printf(",[%d,false,0,null,%d,%d,4,4]", frame, frame%900+2, frame%40)
		} else {
			out.printf(",[%d,false,0]", frame)
		}
	}
	out.printf(`]},"stringTable":["(root)"`)
	for frame := 1; frame < frames; frame++ {
		if frame%3 == 0 {
			out.printf(`,"updateView%d (https://shop.example/lib/module%d.js:%d:%d)"`, frame, frame/60, frame%900+1, frame%30+1)
		} else {
			out.printf(`,"0x%x"`, geckoBase+frame*1237%(1<<28))
		}
	}
	out.printf(`],"markers":{"schema":{"name":0,"startTime":1,"endTime":2,"phase":3,"category":4,"data":5},"data":[`)
	for i := 0; out.written < end && out.err == nil; i++ {
		out.separate(i)
		out.printf(`[0,%.6f,%.6f,1,8,{"type":"DOMEvent","eventType":"pointermove","latency":%.6f}]`, float64(i)*3.1, float64(i)*3.1+0.4, random.Float64())
	}
	out.printf("]}")
	return samples
}
