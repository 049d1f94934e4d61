//go:build unix

package process

import (
	"errors"
	"math"
	"os"
	"syscall"
)

// newProcessGroupAttr isolates a process from the terminal's signals.
func newProcessGroupAttr() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// A process is a running program, which leads a process group of its own.
type process struct{ leader *os.Process }

func startProcess(req *request, streams []*os.File) (*process, error) {
	// The program inherits the supervisor's limits.
	req.Stack = setSoftLimit(syscall.RLIMIT_STACK, req.Stack)
	setSoftLimit(syscall.RLIMIT_FSIZE, max(req.StdoutLimit, req.FileLimit, stderrLimit)+1)
	setSoftLimit(syscall.RLIMIT_CORE, 0)
	attributes := &os.ProcAttr{Dir: string(req.Dir), Env: convertSlice[string](req.Env), Files: streams}
	attributes.Sys = becomeSubreaper()
	leader, err := os.StartProcess(string(req.Path), convertSlice[string](req.Args), attributes)
	return &process{leader}, errors.Unwrap(err) // the caller knows the path
}

func (p *process) kill() { p.leader.Kill() }

// setSoftLimit clamps requestedLimit to the hard limit, and returns the value that it set.
func setSoftLimit(resource int, requestedLimit Bytes) Bytes {
	var limit syscall.Rlimit
	syscall.Getrlimit(resource, &limit)
	limit.Cur = clampLimit(requestedLimit, limit.Max)
	syscall.Setrlimit(resource, &limit)
	return Bytes(limit.Cur)
}

// clampLimit is generic because the type of Rlimit.Max differs between systems.
func clampLimit[T int64 | uint64](requestedLimit Bytes, hardLimit T) T {
	return min(T(requestedLimit), hardLimit)
}

// getFreeSpace returns the disk space available in dir, or the maximum value if that is unknown.
func getFreeSpace(dir string) Bytes {
	var stat syscall.Statfs_t
	if syscall.Statfs(dir, &stat) != nil || stat.Blocks == 0 {
		return math.MaxInt64
	}
	return Bytes(stat.Bavail) * Bytes(stat.Bsize)
}

// wait blocks until the root process exits. The reply has its CPU time, and its peak memory if that is known.
func (p *process) wait() reply {
	state, err := p.leader.Wait()
	if err != nil {
		return reply{ExitError: err.Error()}
	}
	signal := state.Sys().(syscall.WaitStatus).Signal()
	exitReply := reply{
		Time:       state.UserTime() + state.SystemTime(),
		Memory:     getPeakMemory(state.SysUsage().(*syscall.Rusage)),
		Crashed:    !state.Exited(),
		IsSegfault: signal == syscall.SIGSEGV || signal == syscall.SIGBUS,
	}
	if signal == syscall.SIGXFSZ {
		exitReply.ExceededOutput = Files
	}
	if !state.Success() {
		exitReply.ExitError = state.String()
	}
	return exitReply
}

// killProcessTree kills the program's remaining descendants. wait must have returned.
func (p *process) killProcessTree() {
	syscall.Kill(-p.leader.Pid, syscall.SIGKILL)
	killOrphans()
}
