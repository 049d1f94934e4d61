package process

// This file runs in a supervisor.

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// runProgram runs the program of req. It kills the program if requests is closed.
func (req *request) runProgram(dir runDir, requests <-chan *request) reply {
	var streams []*os.File
	for i, name := range streamNames {
		file, err := os.OpenFile(dir.getStreamPath(name), []int{os.O_RDONLY, os.O_WRONLY, os.O_WRONLY}[i], 0)
		if err != nil {
			return reply{StartFailure: NewTempDirError(err).Error()}
		}
		defer file.Close()
		streams = append(streams, file)
	}
	p, err := startProcess(req, streams)
	if err != nil {
		return reply{StartFailure: err.Error()}
	}

	// Most runs exit before the first sample, and so wake no other thread.
	monitor := resourceMonitor{request: req, runDir: dir, startTime: time.Now()}
	exitNotification := make(chan struct{})
	samplingDone := make(chan struct{})
	samplingTimer := time.AfterFunc(sampleInterval, func() {
		defer close(samplingDone)
		defer p.kill() // makes wait return, if it has not
		for monitor.addSample(p.sampleUsage()) {
			select {
			case <-exitNotification:
				return
			case <-requests:
				return
			case <-time.After(sampleInterval):
			}
		}
	})
	exitReply := p.wait()
	close(exitNotification)
	if !samplingTimer.Stop() {
		<-samplingDone
	}
	p.killProcessTree()
	stdinOffset, _ := streams[0].Seek(0, io.SeekCurrent) // the program shares this offset
	exitReply.ReadStdin = stdinOffset > 0
	return monitor.buildReply(exitReply)
}

// A usageSample is the resource usage of a running process tree.
type usageSample struct {
	cpuTime        time.Duration
	isRunnable     bool  // some thread is running or waiting for a core
	residentMemory Bytes // the total, or the peak of one process if that is larger
}

// sampleInterval is short, because a program can allocate about 50 MB in this time.
const sampleInterval = 10 * time.Millisecond

// A resourceMonitor accumulates the samples of one run. The run's time is the CPU time of all its threads plus its
// idle time, in which none is runnable. Time in the run queue depends on the machine's load, and is excluded.
type resourceMonitor struct {
	*request
	runDir    runDir
	startTime time.Time

	wallTime   time.Duration // from startTime to the latest sample
	cpuTime    time.Duration
	idleTime   time.Duration
	peakMemory Bytes
	wasKilled  bool // for exceeding a limit
}

// getWallTimeLimit bounds a run regardless of its CPU time and idle time.
func (m *resourceMonitor) getWallTimeLimit() time.Duration {
	return 10*m.Limits.Time + launchGracePeriod
}

// addSample records sample, and reports whether the program may continue. An idle sample counts its whole interval.
func (m *resourceMonitor) addSample(sample usageSample) bool {
	wallTime := time.Since(m.startTime)
	if !sample.isRunnable {
		m.idleTime += min(wallTime-m.wallTime, 10*sampleInterval) // a longer gap means the sampler stalled
	}
	m.wallTime = wallTime
	m.cpuTime = max(m.cpuTime, sample.cpuTime)
	m.peakMemory = max(m.peakMemory, sample.residentMemory)

	var output Result
	m.measureOutput(&output)
	excessTime := m.cpuTime + m.idleTime - m.Limits.Time
	isInGracePeriod := m.IsFirstLaunch && m.cpuTime <= m.Limits.Time && excessTime <= launchGracePeriod
	exceedsTime := excessTime > 0 && !isInGracePeriod || wallTime > m.getWallTimeLimit()
	// The stack may take the whole limit, and a stack overflow is a more specific diagnosis than MLE.
	exceedsMemory := m.peakMemory > m.Limits.Memory*3/2
	m.wasKilled = exceedsTime || exceedsMemory || output.ExceededOutput != ""
	return !m.wasKilled
}

// buildReply adds the samples and the size of the output to response, which describes the exit of the root process.
func (m *resourceMonitor) buildReply(response reply) reply {
	cpuTime := max(m.cpuTime, response.Time)
	response.Time = cpuTime + m.idleTime
	response.Memory = max(m.peakMemory, response.Memory)
	response.Stack = m.Stack
	response.WallTimeExceeded = m.wallTime > m.getWallTimeLimit()
	exceedsTimeWhenIdle := cpuTime <= m.Limits.Time && response.Time > m.Limits.Time
	response.UsedGracePeriod = m.IsFirstLaunch && !m.wasKilled && exceedsTimeWhenIdle
	m.measureOutput(&response.Result)
	return response
}

// measureOutput sets the fields of result that describe how much the run has written.
func (m *resourceMonitor) measureOutput(result *Result) {
	const blockSize = 4 << 10 // the minimum disk usage of a file
	diskUsage, contentSize := -m.InitialSize, -m.InitialSize
	filepath.WalkDir(m.runDir.getScratchDir(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || diskUsage > m.FileLimit {
			return filepath.SkipDir
		}
		size := getFileSize(path)
		diskUsage += max((size+blockSize-1)/blockSize, 1) * blockSize
		if !entry.IsDir() {
			contentSize += size
		}
		return nil
	})
	result.WroteFiles = contentSize > 0
	stdoutSize := getFileSize(m.runDir.getStreamPath("stdout"))
	stderrSize := getFileSize(m.runDir.getStreamPath("stderr"))
	// On a small disk, the larger of standard error and the files is limited to what the other outputs leave.
	const minDiskLimit = 4 * MB // a disk that fills with less output was already full
	diskLimit := max(m.DiskLimit-stdoutSize-min(stderrSize, diskUsage), minDiskLimit)
	switch {
	case stdoutSize > m.StdoutLimit:
		result.ExceededOutput, result.ExceededLimit = Stdout, m.StdoutLimit
	case stderrSize > min(stderrLimit, max(diskLimit, diskUsage)):
		result.ExceededOutput, result.ExceededLimit = Stderr, min(stderrLimit, diskLimit)
	case diskUsage > min(m.FileLimit, diskLimit):
		result.ExceededOutput, result.ExceededLimit = Files, min(m.FileLimit, diskLimit)
	case result.ExceededOutput == Files: // the system killed it for a file elsewhere
		result.ExceededLimit = m.FileLimit
	}
}

// getFileSize calls Stat, because on Windows the directory entry has a stale size while the file is open.
func getFileSize(path string) Bytes {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return Bytes(info.Size())
}
