package process

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
	"unicode/utf16"
	"unsafe"
)

// Package syscall loads this library on first use, and from the system directory only.
var kernel32 = syscall.NewLazyDLL("kernel32.dll")

// newProcessGroupAttr isolates a process from the console's Ctrl-C.
func newProcessGroupAttr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func confineThread(runDir) {}

// getFreeSpace returns the disk space available in dir, or the maximum value if that is unknown.
func getFreeSpace(dir string) Bytes {
	freeSpace := Bytes(math.MaxInt64)
	path, _ := syscall.UTF16PtrFromString(dir)
	kernel32.NewProc("GetDiskFreeSpaceExW").Call(uintptr(unsafe.Pointer(path)),
		uintptr(unsafe.Pointer(&freeSpace)), 0, 0)
	return freeSpace
}

// A process is a running program. A job object contains it and its descendants.
type process struct {
	job              uintptr
	leader           syscall.Handle
	cpuTime          time.Duration // at the latest sample
	lastProgressTime time.Time     // when cpuTime last increased
}

// startProcess creates the program suspended, so that it is in the job before it can start another.
// Package os does not export the thread handle that ResumeThread needs.
func startProcess(req *request, streams []*os.File) (*process, error) {
	// A crash must terminate the program, and not open a dialog.
	const failCriticalErrors, noFaultErrorBox = 0x1, 0x2
	kernel32.NewProc("SetErrorMode").Call(failCriticalErrors | noFaultErrorBox)

	info, err := createSuspendedProcess(req, streams)
	if err != nil {
		return nil, err
	}
	defer syscall.CloseHandle(info.Thread)
	job, err := createJob(uintptr(info.Process))
	if err != nil {
		syscall.TerminateProcess(info.Process, 1)
		return nil, cmp.Or(err, syscall.CloseHandle(info.Process))
	}
	kernel32.NewProc("ResumeThread").Call(uintptr(info.Thread))
	return &process{job: job, leader: info.Process}, nil
}

func createSuspendedProcess(req *request, streams []*os.File) (*syscall.ProcessInformation, error) {
	const suspendedFlag, unicodeEnvFlag = 0x4, 0x400
	commandLine := syscall.EscapeArg(filepath.FromSlash(string(req.Path))) // cmd.exe receives it for a batch file
	for _, arg := range req.Args[1:] {
		commandLine += " " + syscall.EscapeArg(string(arg))
	}
	dir, err := filepath.Abs(string(req.Dir))
	if err != nil {
		return nil, err
	}
	encodeUTF16 := func(s string) *uint16 { return &utf16.Encode([]rune(s + "\x00"))[0] }
	inheritHandle := func(file *os.File) syscall.Handle {
		handle := syscall.Handle(file.Fd())
		syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT)
		return handle
	}
	startupInfo := &syscall.StartupInfo{
		Cb: uint32(unsafe.Sizeof(syscall.StartupInfo{})), Flags: syscall.STARTF_USESTDHANDLES,
		StdInput: inheritHandle(streams[0]), StdOutput: inheritHandle(streams[1]), StdErr: inheritHandle(streams[2]),
	}
	env := strings.Join(convertSlice[string](req.Env), "\x00") + "\x00"
	info := new(syscall.ProcessInformation)
	return info, syscall.CreateProcess(encodeUTF16(string(req.Path)), encodeUTF16(commandLine), nil, nil, true,
		suspendedFlag|unicodeEnvFlag, encodeUTF16(env), encodeUTF16(dir), startupInfo, info)
}

func (p *process) kill() { kernel32.NewProc("TerminateJobObject").Call(p.job, 1) }

// The statuses with which Windows terminates a program that crashed.
const (
	statusAccessViolation = 0xC0000005
	statusStackOverflow   = 0xC00000FD
	firstErrorStatus      = 0xC0000000
)

// wait blocks until the root process exits. The reply has the job's CPU time, and the root's peak memory.
func (p *process) wait() (exitReply reply) {
	var status uint32
	syscall.WaitForSingleObject(p.leader, syscall.INFINITE)
	syscall.GetExitCodeProcess(p.leader, &status)
	_, exitReply.Memory = getWorkingSet(p.leader)
	exitReply.Time = p.getCPUTime()
	exitReply.Crashed = status >= firstErrorStatus
	exitReply.StackOverflow = status == statusStackOverflow
	switch {
	case status == statusAccessViolation:
		exitReply.ExitError = fmt.Sprintf("access violation (%#x)", status)
	case exitReply.Crashed:
		exitReply.ExitError = fmt.Sprintf("exit status %#x", status)
	case status != 0:
		exitReply.ExitError = fmt.Sprintf("exit status %d", status)
	}
	return exitReply
}

// sampleUsage reads resident memory from each process, as the job's peak includes untouched pages.
func (p *process) sampleUsage() usageSample {
	// Windows does not report runnable threads, but schedules each within this delay.
	const maxSchedulingDelay = 250 * time.Millisecond
	usage := usageSample{cpuTime: p.getCPUTime()}
	if usage.cpuTime > p.cpuTime {
		p.cpuTime = usage.cpuTime
		p.lastProgressTime = time.Now()
	}
	usage.isRunnable = time.Since(p.lastProgressTime) < maxSchedulingDelay

	var maxPeakSize Bytes
	for _, processHandle := range p.openProcesses() {
		currentSize, peakSize := getWorkingSet(processHandle)
		usage.residentMemory += currentSize
		maxPeakSize = max(maxPeakSize, peakSize)
		syscall.CloseHandle(processHandle)
	}
	usage.residentMemory = max(usage.residentMemory, maxPeakSize)
	return usage
}

// killProcessTree kills the program's remaining descendants, and waits until they have closed their files.
func (p *process) killProcessTree() {
	const timeoutMillis = 5000
	processHandles := append(p.openProcesses(), p.leader)
	p.kill()
	for _, processHandle := range processHandles {
		syscall.WaitForSingleObject(processHandle, timeoutMillis)
		syscall.CloseHandle(processHandle)
	}
	syscall.CloseHandle(syscall.Handle(p.job))
}

// createJob returns a job object that contains process. Closing it kills its processes.
func createJob(process uintptr) (uintptr, error) {
	const extendedLimitInformation = 9
	const dieOnUnhandledException, killOnJobClose = 0x400, 0x2000
	job, _, err := kernel32.NewProc("CreateJobObjectW").Call(0, 0)
	if job == 0 {
		return 0, err
	}
	// JOBOBJECT_EXTENDED_LIMIT_INFORMATION takes 112 bytes with 32-bit pointers and 144 with 64-bit ones.
	var limits struct {
		_     [2]int64
		flags uint32
		_     [60 + 8*unsafe.Sizeof(job)]byte
	}
	limits.flags = dieOnUnhandledException | killOnJobClose
	ok, _, err := kernel32.NewProc("SetInformationJobObject").Call(job, extendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), unsafe.Sizeof(limits))
	if ok != 0 {
		ok, _, err = kernel32.NewProc("AssignProcessToJobObject").Call(job, process)
	}
	if ok == 0 {
		syscall.CloseHandle(syscall.Handle(job))
		return 0, err
	}
	return job, nil
}

// getCPUTime returns the total for all processes of the job, including those that have exited.
func (p *process) getCPUTime() time.Duration {
	const basicAccountingInformation = 1
	var accounting struct {
		userTime, kernelTime int64 // in units of 100 ns
		_                    [2]int64
		_                    [4]uint32
	}
	kernel32.NewProc("QueryInformationJobObject").Call(p.job, basicAccountingInformation,
		uintptr(unsafe.Pointer(&accounting)), unsafe.Sizeof(accounting), 0)
	return time.Duration(accounting.userTime+accounting.kernelTime) * 100
}

// openProcesses opens the job's running processes. The caller closes them.
func (p *process) openProcesses() []syscall.Handle {
	const basicProcessIDList = 3
	const readMemoryRight = 0x10
	const accessRights = syscall.PROCESS_QUERY_INFORMATION | readMemoryRight | syscall.SYNCHRONIZE
	var pidList struct {
		_        uint32
		pidCount uint32
		pids     [256]uintptr
	}
	kernel32.NewProc("QueryInformationJobObject").Call(p.job, basicProcessIDList,
		uintptr(unsafe.Pointer(&pidList)), unsafe.Sizeof(pidList), 0)
	var processHandles []syscall.Handle
	for _, pid := range pidList.pids[:pidList.pidCount] {
		processHandle, err := syscall.OpenProcess(accessRights, false, uint32(pid))
		if err == nil {
			processHandles = append(processHandles, processHandle)
		}
	}
	return processHandles
}

func getWorkingSet(process syscall.Handle) (currentSize, peakSize Bytes) {
	var counters struct { // PROCESS_MEMORY_COUNTERS
		_                     [2]uint32
		peakSize, currentSize uintptr
		_                     [6]uintptr
	}
	kernel32.NewProc("K32GetProcessMemoryInfo").Call(uintptr(process),
		uintptr(unsafe.Pointer(&counters)), unsafe.Sizeof(counters))
	return Bytes(counters.currentSize), Bytes(counters.peakSize)
}
