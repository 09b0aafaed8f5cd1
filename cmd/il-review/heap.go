package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/il-review/il-review/internal/base/parallel"
)

const (
	// easyHeap is the size up to which collecting costs more than it saves. It holds the process under 300 MB.
	easyHeap = 204 << 20
	// leastHeap is the runtime's first goal, at 100%.
	leastHeap = 4 << 20
	// manyFiles is where huge pages begin to repay the asking.
	manyFiles = 400
)

func userTunesHeap() bool { return os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" }

// tuneHeapForTyping lets few keystrokes meet a collection.
func tuneHeapForTyping() {
	if !userTunesHeap() {
		debug.SetGCPercent(250)
	}
}

// tuneHeap spares a command the many collections of a heap that mostly grows.
var tuneHeap = sync.OnceFunc(func() {
	if !userTunesHeap() {
		c := &collector{}
		c.follow()
		parallel.BetweenTasks(c.collectIfDue)
	}
})

var pagesPrepared sync.Once

// preparePages spares a command on so many files most of its page faults.
func preparePages(files int) {
	if files >= manyFiles && !userTunesHeap() {
		// The heap takes more room than the objects in it.
		pagesPrepared.Do(func() { preferHugePages(easyHeap + easyHeap/10) })
	}
}

// collector collects garbage while the workers stand still. Go's own way, beside
// them, keeps pauses short, which is no use to a command and costs it a sixth of its time.
type collector struct {
	mu sync.Mutex
	// goal is the size of the heap at the next collection.
	goal   int64
	looked time.Time
}

func (c *collector) collectIfDue() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.looked) < time.Millisecond {
		return
	}
	if heapMetric("/memory/classes/heap/objects:bytes") >= c.goal {
		runtime.GC()
		c.plan()
	}
	c.looked = time.Now()
}

// follow plans now, and again after each collection, since one long task leaves that to the runtime.
func (c *collector) follow() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.plan()
	runtime.AddCleanup(new(*int), (*collector).follow, c)
}

func (c *collector) plan() {
	live := max(heapMetric("/gc/heap/live:bytes"), leastHeap)
	c.goal = max(easyHeap, 2*live)
	// The runtime may start seven tenths of the way to its own goal, which must be past ours.
	debug.SetGCPercent(int(150 * (c.goal - live) / live))
	// Until the next plan, the percentage is that of a smaller heap.
	debug.SetMemoryLimit(2 * c.goal)
}

func heapMetric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
