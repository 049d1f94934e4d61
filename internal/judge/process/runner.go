// Package process starts, limits and measures programs. It is independent of their language.
// It is not a sandbox: a program runs with the user's privileges.
package process

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	// stderrLimit is large, because a correct program may log.
	stderrLimit = 64 * MB
	// maxConcurrentMemory bounds the sum of the memory limits of concurrent runs.
	maxConcurrentMemory = 4096 * MB
	// diskSpacePerRun bounds the bytes that a run can write before it is killed for exceeding a limit.
	diskSpacePerRun = 2 * stderrLimit
	// launchGracePeriod is how long the system or a virus scanner may delay a new executable.
	launchGracePeriod = 2 * time.Second
)

// Bytes is an amount of memory or output.
type Bytes int64

// MB is a megabyte as judges count it.
const MB Bytes = 1 << 20

// String rounds up, so that a value over a limit is never printed as equal to it.
func (b Bytes) String() string { return fmt.Sprintf("%d MB", (b+MB-1)/MB) }

// Limits are the resources that one run may use.
type Limits struct {
	Time   time.Duration
	Memory Bytes // peak resident size
}

// MaxStack bounds Command.Stack, because each new thread may reserve a stack of that size.
const MaxStack = 1024 * MB

// A Command describes one run.
type Command struct {
	Args []string
	Env  []string // TMPDIR, TMP and TEMP are added, and name the scratch directory

	// The working directory is Dir or, with UseScratchDir, a new directory that contains only Files.
	Dir           string
	UseScratchDir bool
	Files         []File `json:"-"`

	Limits      Limits
	Stack       Bytes
	StdoutLimit Bytes
	FileLimit   Bytes // for all files in the scratch directory together

	Exclusive     bool // no other run may overlap with it
	UsesOneCore   bool // regardless of Limits.Memory, as for a compiler, which rarely approaches it
	IsFirstLaunch bool // the run gets launchGracePeriod
	IsConfined    bool // with Landlock, it can write only to the scratch directory, its streams, /dev/null and /dev/shm
}

// A File is the contents of a file, and its relative path with forward slashes.
type File struct {
	Path string
	Data []byte
}

// A StartError reports that the operating system did not start a Command.
type StartError struct{ Err error }

func (e *StartError) Error() string { return e.Err.Error() }

// A SupervisorError reports that the supervisor of a run exited early, as when the program kills its parent.
type SupervisorError struct{ error }

// An Output is a destination that a program writes to. Its value appears in messages.
type Output string

const (
	Stdout Output = "standard output"
	Stderr Output = "standard error"
	Files  Output = "files"
)

// A Result is the outcome of one run. If the program was killed for exceeding a limit, its Result exceeds that limit.
type Result struct {
	ExitError        string        // the exit status or signal; empty for status 0
	Time             time.Duration // CPU time of all threads and processes, plus idle time
	Memory           Bytes         // peak resident size; 0 if the run was too small and short to measure
	WallTimeExceeded bool          // it was killed at the wall time limit; Time may be within Limits.Time
	Crashed          bool          // it was terminated by a signal or an exception
	ExceededOutput   Output        // the output that exceeded its limit, if any
	ExceededLimit    Bytes         // the limit of ExceededOutput
	WroteFiles       bool
	StackOverflow    bool
	ReadStdin        bool // the offset of standard input advanced, which mmap or reopening /dev/stdin does not cause

	Stdout []byte // truncated to Command.StdoutLimit
	Stderr []byte // only the head and the tail, if it is long
}

// A Runner runs one program on each core, and is safe for concurrent use. Each run has private regular files for its
// three streams, as on a judge. Its child processes and scratch files are removed when it exits.
type Runner struct {
	dir           string        // the parent of each runDir
	coreSemaphore chan struct{} // has a token for each core in use
	acquireMu     sync.Mutex    // held while a run acquires its tokens, so that two runs cannot deadlock

	idleSupervisors chan *supervisor // a run holds a core until it returns its supervisor, so a send never blocks
}

// New returns a Runner that keeps its files below dir, which the caller removes after Close.
func New(dir string) *Runner {
	coreCount := min(runtime.GOMAXPROCS(0), runtime.NumCPU())
	reserveThreads(2*coreCount + 8)
	return &Runner{
		dir:             dir,
		coreSemaphore:   make(chan struct{}, coreCount),
		idleSupervisors: make(chan *supervisor, coreCount),
	}
}

// reserveThreads creates threadCount idle OS threads. The Go runtime aborts if it cannot
// create a thread, as happens while a program's fork loop exhausts the process limit.
func reserveThreads(threadCount int) {
	var startBarrier sync.WaitGroup
	startBarrier.Add(threadCount)
	for range threadCount {
		go func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			startBarrier.Done()
			startBarrier.Wait()
		}()
	}
	startBarrier.Wait()
}

// CoreCount returns the maximum number of concurrent runs.
func (r *Runner) CoreCount() int { return cap(r.coreSemaphore) }

// Close stops the supervisors of r. No run may be in progress.
func (r *Runner) Close() {
	for len(r.idleSupervisors) > 0 {
		(<-r.idleSupervisors).stop()
	}
}

// Run runs c with a copy of input as its standard input. The error may be a *StartError or a *SupervisorError.
func (r *Runner) Run(ctx context.Context, c *Command, input io.ReadSeeker) (Result, error) {
	response, err := r.runWithRetry(ctx, *c, input)
	rerunCommand := *c
	rerunCommand.IsFirstLaunch = false
	switch {
	case err != nil:
		return Result{}, err
	case response.UsedGracePeriod:
		response, err = r.runWithRetry(ctx, rerunCommand, input)
	case response.IsSegfault && response.Memory > response.Stack/2:
		// The signal gives no cause. It was a stack overflow if a smaller stack faults with far less memory.
		reduction := response.Stack * 3 / 4
		rerunCommand.Stack = response.Stack - reduction
		var rerunReply reply
		rerunReply, err = r.runWithRetry(ctx, rerunCommand, input)
		response.StackOverflow = rerunReply.IsSegfault && rerunReply.Memory < response.Memory-reduction/2
	}
	return response.Result, err
}

// runWithRetry runs c, and reruns it exclusively if a concurrent run may have caused it to fail.
func (r *Runner) runWithRetry(ctx context.Context, c Command, input io.ReadSeeker) (reply, error) {
	// Each core token represents an equal share of maxConcurrentMemory.
	coreCount := min(int((c.Limits.Memory*Bytes(r.CoreCount())-1)/maxConcurrentMemory)+1, r.CoreCount())
	if c.UsesOneCore {
		coreCount = 1
	}
	// It also represents an equal share of the free disk space, so on a small disk every run is exclusive.
	maxRunCount := max(getFreeSpace(r.dir)/diskSpacePerRun, 1)
	coreCount = max(coreCount, int(Bytes(r.CoreCount()-1)/maxRunCount)+1)
	if !c.Exclusive && coreCount < r.CoreCount() {
		response, err := r.runOnce(ctx, coreCount, c, input)
		if err == nil && !response.reportsForkFailure() {
			return response, nil
		}
	}
	return r.runOnce(ctx, r.CoreCount(), c, input)
}

// AcquireCore blocks until a core is free. A caller holds it while writing to the temporary directory, so that the
// write does not overlap an exclusive run, which may fill a small disk. It must call release before Run.
func (r *Runner) AcquireCore() (release func()) { return r.acquireCores(1) }

// reportsForkFailure reports whether the output mentions a failure to create a process or a thread.
// The program controls that text, so it may cause an exclusive rerun and nothing else.
func (r Result) reportsForkFailure() bool {
	return slices.ContainsFunc([]string{"emporarily unavailable", "EAGAIN", "new thread", "OS thread", "annot fork"},
		func(message string) bool {
			return bytes.Contains(r.Stderr, []byte(message)) || bytes.Contains(r.Stdout, []byte(message))
		})
}

func (r *Runner) acquireCores(coreCount int) (release func()) {
	r.acquireMu.Lock()
	defer r.acquireMu.Unlock()
	for range coreCount {
		r.coreSemaphore <- struct{}{}
	}
	return func() {
		for range coreCount {
			<-r.coreSemaphore
		}
	}
}

// runOnce runs c on an idle supervisor, or else on a new one.
func (r *Runner) runOnce(ctx context.Context, coreCount int, c Command, input io.ReadSeeker) (reply, error) {
	defer r.acquireCores(coreCount)()
	if ctx.Err() != nil {
		return reply{}, ctx.Err()
	}
	s, err := r.acquireSupervisor()
	if err != nil {
		return reply{}, err
	}
	response, err := s.runCommand(ctx, c, input)
	if err != nil || !s.isScratchDirIntact() || s.removeRunFiles() != nil {
		s.stop()
		return response, err
	}
	r.idleSupervisors <- s
	return response, nil
}

func (r *Runner) acquireSupervisor() (*supervisor, error) {
	select {
	case s := <-r.idleSupervisors:
		return s, nil
	default:
		return startSupervisor(r.dir)
	}
}
