package testutil

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// HelperProcess returns a portable command that simulates a user's program. It runs the test binary, whose TestMain
// must call Main, and executes steps in order:
//
//	stdout=TEXT       prints TEXT to standard output; stderr=TEXT prints it to standard error
//	solve=F           solves standard input in format F; solve=F:NAME does so as the mutant NAME
//	size              prints the file size of standard input
//	allocate=MB       allocates and touches MB megabytes
//	spin, sleep       busy-loops or sleeps until killed
//	write-loop=N      writes to file descriptor N (1 or 2) until killed
//	touch=FILE        creates FILE
//	append-loop=FILE  appends to FILE until killed
//	fill-temp-file    writes to a temporary file until killed
//	delay=FILE        creates FILE and sleeps for a second, unless FILE exists
//	barrier=DIR       waits until a second helper process reaches this step (a barrier)
//	lock=DIR          exits with status 1 if another helper process is in this step
//	exit=N            exits with status N
//	run, detach       executes the remaining steps in a child process; only run waits for it
func HelperProcess(steps ...string) []string {
	executable, _ := os.Executable()
	return append([]string{executable, helperArg}, steps...)
}

// helperArg is the first argument of a test binary that runs as a helper process.
const helperArg = "helper-process"

// Main is the TestMain of a package whose tests use HelperProcess.
func Main(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == helperArg {
		runSteps(os.Args[2:])
		os.Exit(0)
	}
	os.Setenv("GORACE", "atexit_sleep_ms=0") // the race detector's default delays each exit by a second
	os.Exit(m.Run())
}

// allocation keeps the memory of the allocate step reachable.
var allocation []byte

func runSteps(steps []string) {
	for i, step := range steps {
		name, value, _ := strings.Cut(step, "=")
		number, _ := strconv.Atoi(value)
		switch name {
		case "stdout":
			fmt.Print(value)
		case "stderr":
			fmt.Fprint(os.Stderr, value)
		case "solve":
			format, mutantName, _ := strings.Cut(value, ":")
			input, _ := io.ReadAll(os.Stdin)
			fmt.Print(RunMutant(format, mutantName, input))
		case "size":
			info, _ := os.Stdin.Stat()
			fmt.Println(info.Size())
		case "allocate":
			allocation = make([]byte, number<<20)
			for i := 0; i < len(allocation); i += 1 << 10 {
				allocation[i] = 1
			}
		case "spin":
			for time.Now().Year() > 0 {
			}
		case "sleep":
			time.Sleep(10 * time.Minute)
		case "write-loop":
			writeRepeatedly([]io.Writer{1: os.Stdout, 2: os.Stderr}[number], strings.Repeat("1\n", 32<<10), 0)
		case "touch":
			os.WriteFile(value, nil, 0o666)
		case "append-loop":
			file, _ := os.Create(value)
			writeRepeatedly(file, ".", time.Millisecond)
		case "fill-temp-file":
			file, _ := os.Create(filepath.Join(os.TempDir(), "output"))
			writeRepeatedly(file, strings.Repeat("1\n", 32<<10), 0)
		case "delay":
			if tryCreateFile(value) {
				time.Sleep(time.Second)
			}
		case "barrier":
			os.CreateTemp(value, "")
			for entries := []os.DirEntry(nil); len(entries) < 2; entries, _ = os.ReadDir(value) {
				time.Sleep(time.Millisecond)
			}
		case "lock":
			if os.Mkdir(value, 0o777) != nil {
				os.Exit(1)
			}
			time.Sleep(50 * time.Millisecond)
			os.Remove(value)
		case "exit":
			os.Exit(number)
		case "run", "detach":
			spawnChild(steps[i+1:], name == "run")
			return
		}
	}
}

// tryCreateFile creates path, and reports whether it succeeded; it fails if path exists.
func tryCreateFile(path string) bool {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o666)
	file.Close()
	return err == nil
}

// writeRepeatedly writes data to w once per interval. It stops after a minute, so that a failed test leaks no process.
func writeRepeatedly(w io.Writer, data string, interval time.Duration) {
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(interval) {
		io.WriteString(w, data)
	}
}

func spawnChild(steps []string, shouldWait bool) {
	command := HelperProcess(steps...)
	child := exec.Command(command[0], command[1:]...)
	child.Stdin = os.Stdin
	child.Stdout = os.Stdout
	child.Start()
	if shouldWait {
		child.Wait()
	}
}
