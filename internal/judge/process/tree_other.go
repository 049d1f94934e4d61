//go:build unix && !linux

package process

import (
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// becomeSubreaper only returns the attributes: without subreapers, a program is its process group.
func becomeSubreaper() *syscall.SysProcAttr { return newProcessGroupAttr() }

func killOrphans() {}

func confineThread(runDir) {}

func getPeakMemory(rusage *syscall.Rusage) Bytes {
	if runtime.GOOS == "darwin" {
		return Bytes(rusage.Maxrss)
	}
	return Bytes(rusage.Maxrss) << 10
}

// sampleUsage runs ps, because there is no /proc.
func (p *process) sampleUsage() usageSample {
	var usage usageSample
	table, _ := exec.Command("ps", "-A", "-o", "pgid=", "-o", "rss=", "-o", "state=", "-o", "time=").Output()
	for line := range strings.SplitSeq(string(table), "\n") {
		var groupID int
		var kilobytes Bytes
		var state, cpuTime string
		fmt.Sscan(line, &groupID, &kilobytes, &state, &cpuTime)
		if groupID != p.leader.Pid {
			continue
		}
		usage.residentMemory = max(usage.residentMemory, kilobytes<<10) // a sum would count shared pages twice
		usage.isRunnable = usage.isRunnable || strings.Contains(state, "R")
		cpuTime = strings.Replace(cpuTime, ":", "h", strings.Count(cpuTime, ":")-1) // the form is [HH:]MM:SS[.ss]
		duration, _ := time.ParseDuration(strings.Replace(cpuTime, ":", "m", 1) + "s")
		usage.cpuTime += duration
	}
	return usage
}
