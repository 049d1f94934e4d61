package process

import (
	"os"
	"runtime"
	"syscall"
	"unsafe"
)

// System calls, flags and access rights; see landlock(7).
const (
	sysCreateRuleset, sysAddRule, sysRestrictSelf = 444, 445, 446
	queryABIVersion, rulePathBeneath              = 1, 1

	accessWriteFile    = 1 << 1
	accessRemoveOrMake = 1<<13 - 1<<4 // one bit for each file type
	accessRefer        = 1 << 13      // rename or link into another directory, which ABI 1 always denies
	accessTruncate     = 1 << 14      // ABI 1 and 2 always allow truncate(2)
)

// confineThread locks the goroutine to its thread, and irreversibly restricts where the thread and its child processes
// can write. It has no effect on other threads, or on a kernel without Landlock.
func confineThread(dir runDir) {
	runtime.LockOSThread()
	abi, _, errno := syscall.Syscall(sysCreateRuleset, 0, 0, queryABIVersion)
	if errno != 0 {
		return
	}
	rightsByABI := []uint64{1: 0, 2: accessRefer, 3: accessRefer | accessTruncate}
	accessMask := accessWriteFile | accessRemoveOrMake | rightsByABI[min(abi, 3)]
	ruleset, _, _ := syscall.Syscall(sysCreateRuleset, uintptr(unsafe.Pointer(&accessMask)),
		unsafe.Sizeof(accessMask), 0)
	defer syscall.Close(int(ruleset))
	for path, allowedRights := range map[string]uint64{
		dir.getScratchDir(): accessMask,
		string(dir):         accessMask & (accessWriteFile | accessTruncate), // its only files are the three streams
		os.DevNull:          accessWriteFile,
		"/dev/shm":          accessMask, // for POSIX semaphores, which Python's multiprocessing needs
	} {
		fd, _ := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0) // a missing path adds no rule
		rule := struct {
			allowedRights uint64
			fd            int32
		}{allowedRights, int32(fd)}
		syscall.Syscall6(sysAddRule, ruleset, rulePathBeneath, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
		syscall.Close(fd)
	}
	const setNoNewPrivileges = 38 // see prctl(2)
	syscall.Syscall6(syscall.SYS_PRCTL, setNoNewPrivileges, 1, 0, 0, 0, 0)
	syscall.Syscall(sysRestrictSelf, ruleset, 0, 0)
}
