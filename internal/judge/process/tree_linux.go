package process

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// readProcFile is a variable so that tests can simulate a kernel with fewer files in /proc.
var readProcFile = os.ReadFile

// becomeSubreaper makes the supervisor inherit its orphaned descendants, and returns the attributes for a program.
func becomeSubreaper() *syscall.SysProcAttr {
	const setChildSubreaper = 36 // see prctl(2)
	syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, 1, 0)
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// killOrphans kills the supervisor's children, and then theirs as it inherits them.
func killOrphans() {
	for {
		reapedPID, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		if err == syscall.ECHILD {
			return
		}
		if reapedPID > 0 {
			continue
		}
		killedCount := 0
		for _, pid := range newChildLister()(os.Getpid()) {
			if syscall.Kill(pid, syscall.SIGKILL) == nil {
				killedCount++
			}
		}
		if killedCount == 0 {
			return // no permission to kill the remaining children
		}
		syscall.Wait4(-1, nil, 0, nil)
	}
}

// supervisorPeakRSS caches the supervisor's peak memory, which only grows, so that a small run needs no read of /proc.
var supervisorPeakRSS Bytes

// getPeakMemory returns 0 for a value that may be the supervisor's own, from before the exec.
func getPeakMemory(rusage *syscall.Rusage) Bytes {
	const counterTolerance = MB / 2 // the kernel's per-CPU counters lag by a few pages
	peakSize := Bytes(rusage.Maxrss) << 10
	if peakSize > supervisorPeakRSS+counterTolerance {
		status, _ := readProcFile("/proc/self/status")
		supervisorPeakRSS = parsePeakRSS(status)
	}
	if peakSize <= supervisorPeakRSS+counterTolerance {
		return 0
	}
	return peakSize
}

// Fields of /proc/PID/stat after the command name; see proc(5).
const (
	statStateIndex  = 0
	statParentIndex = 1
	statFlagsIndex  = 6
	statTimesStart  = 11 // user and system time, then the same for children waited for
	statTimesEnd    = 15
	statTimeUnit    = 10 * time.Millisecond
)

func (p *process) sampleUsage() usageSample {
	var usage usageSample
	var totalRSS Bytes // in which shared pages count several times
	var dirs []string  // of each process in pids
	var isAlive bool
	getChildren := newChildLister()
	pids := getChildren(os.Getpid())
	rootCount := len(pids)
	for i := 0; i < len(pids); i++ {
		dir := "/proc/" + strconv.Itoa(pids[i])
		for _, field := range readStat(dir)[statTimesStart:statTimesEnd] {
			tickCount, _ := strconv.Atoi(field)
			usage.cpuTime += time.Duration(tickCount) * statTimeUnit
		}
		threads, _ := filepath.Glob(dir + "/task/*")
		for _, thread := range threads {
			state := readStat(thread)[statStateIndex]
			if state == "" || state == "Z" || state == "X" {
				continue
			}
			dir = thread // once the main thread has exited, only the others show the memory
			isAlive = true
			usage.isRunnable = usage.isRunnable || state == "R"
		}
		status, _ := readProcFile(dir + "/status")
		usage.residentMemory = max(usage.residentMemory, parsePeakRSS(status))
		totalRSS += sumMemoryField(status, "VmRSS:")
		dirs = append(dirs, dir)
		pids = append(pids, getChildren(pids[i])...)
	}
	usage.isRunnable = usage.isRunnable || !isAlive // wait is about to return
	// Finding the shared pages slows a program, so a shell or a compiler's driver under minExtraRSS is ignored.
	const minExtraRSS = 8 * MB
	if totalRSS < usage.residentMemory+minExtraRSS {
		return usage
	}
	var totalPSS Bytes
	for i, dir := range dirs {
		totalPSS += readProportionalSetSize(dir, i >= rootCount)
	}
	usage.residentMemory = max(usage.residentMemory, totalPSS)
	return usage
}

// readProportionalSetSize returns the PSS, which divides each page among the processes that map it.
func readProportionalSetSize(dir string, isDescendant bool) Bytes {
	const forkNoExecFlag = 0x40
	flags, _ := strconv.ParseUint(readStat(dir)[statFlagsIndex], 10, 64)
	smaps, err := readProcFile(dir + "/smaps_rollup")
	if err != nil {
		smaps, _ = readProcFile(dir + "/smaps")
	}
	// A forked child has some pages in common with its parent. If smaps reports
	// none, it was created by vfork, and smaps describes the parent's address space.
	privateMemory := cmp.Or(sumMemoryField(smaps, "Pss_Anon:"), sumMemoryField(smaps, "Private_Dirty:"))
	if isDescendant && flags&forkNoExecFlag != 0 && privateMemory >= sumMemoryField(smaps, "Anonymous:") {
		return 0
	}
	return sumMemoryField(smaps, "Pss:")
}

// newChildLister returns a function that lists the children of a process.
func newChildLister() func(pid int) []int {
	if _, err := readProcFile("/proc/thread-self/children"); err == nil {
		return listChildren
	}
	// The kernel lacks CONFIG_PROC_CHILDREN, so read the parent of every process, which is slower.
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			parentPID, _ := strconv.Atoi(readStat("/proc/" + entry.Name())[statParentIndex])
			children[parentPID] = append(children[parentPID], pid)
		}
	}
	return func(pid int) []int { return children[pid] }
}

func listChildren(pid int) []int {
	var children []int
	threads, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/task/*")
	for _, thread := range threads {
		pidList, _ := readProcFile(thread + "/children")
		for field := range strings.FieldsSeq(string(pidList)) {
			if childPID, err := strconv.Atoi(field); err == nil {
				children = append(children, childPID)
			}
		}
	}
	return children
}

// readStat returns empty fields if the process no longer exists.
func readStat(dir string) []string {
	stat, _ := readProcFile(dir + "/stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < statTimesEnd {
		return make([]string, statTimesEnd)
	}
	return fields
}

// parsePeakRSS returns the peak resident size in /proc/PID/status, or the current size if the kernel reports no peak.
func parsePeakRSS(status []byte) Bytes {
	return max(sumMemoryField(status, "VmHWM:"), sumMemoryField(status, "VmRSS:"))
}

// sumMemoryField sums each field with name in a file such as /proc/PID/status or /proc/PID/smaps.
func sumMemoryField(data []byte, name string) (totalSize Bytes) {
	for _, fieldSuffix := range bytes.Split(data, []byte("\n"+name))[1:] {
		number, _, _ := bytes.Cut(fieldSuffix, []byte("kB"))
		kilobytes, _ := strconv.Atoi(string(bytes.TrimSpace(number)))
		totalSize += Bytes(kilobytes) << 10
	}
	return totalSize
}
