package process

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"knightpath/internal/testutil"
)

func TestMain(m *testing.M) { testutil.Main(m) }

// largeLimits are limits that no test exceeds unintentionally, even with the race detector.
var largeLimits = Limits{time.Minute, 2048 * MB}

func newRunner(t *testing.T) *Runner {
	runner := New(t.TempDir())
	t.Cleanup(runner.Close)
	return runner
}

func writeFile(t *testing.T, name, data string) string {
	return testutil.WriteFile(t, t.TempDir(), name, data)
}

const testFileLimit = 16 * MB

// newCommand returns a command that has no grace period.
func newCommand(limits Limits, args ...string) *Command {
	return &Command{
		Args: args, Env: os.Environ(), Limits: limits,
		Stack: min(limits.Memory, MaxStack), StdoutLimit: MB, FileLimit: testFileLimit,
	}
}

func runCommand(t *testing.T, command *Command) Result {
	t.Helper()
	result, err := newRunner(t).Run(t.Context(), command, strings.NewReader("12345"))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// runInProcess makes this process the supervisor for one run. A supervisor kills all its
// children, and sets limits on itself, so no test that calls this is parallel.
func runInProcess(t *testing.T, limits Limits, command []string) Result {
	t.Helper()
	dir := runDir(t.TempDir())
	if err := dir.writeInputs(nil, strings.NewReader("12345")); err != nil {
		t.Fatal(err)
	}
	req := request{Path: []byte(command[0]), Limits: limits, StdoutLimit: MB, FileLimit: testFileLimit}
	req.Stack = MaxStack
	req.DiskLimit = math.MaxInt64
	req.Args = convertSlice[[]byte](command)
	req.Env = convertSlice[[]byte](os.Environ())
	requests, requestWriter := io.Pipe()
	replyReader, replies := io.Pipe()
	defer requestWriter.Close()
	go serveRequests(dir, requests, replies)
	json.NewEncoder(requestWriter).Encode(req)
	var response reply
	if err := json.NewDecoder(replyReader).Decode(&response); err != nil || response.StartFailure != "" {
		t.Fatal(err, response.StartFailure)
	}
	response.Stdout = readHeadTail(dir.getStreamPath("stdout"), 1<<10, 0)
	return response.Result
}

func TestRunCapturesStreamsAndExitStatus(t *testing.T) {
	message := "a \"b\"\n\\"
	if runtime.GOOS != "windows" {
		message += "\xff"
	}
	result := runCommand(t, newCommand(largeLimits, testutil.HelperProcess("size", "stderr="+message, "exit=3")...))
	hasStreams := string(result.Stdout) == "5\n" && string(result.Stderr) == message
	if !hasStreams || result.ExitError != "exit status 3" || result.StackOverflow {
		t.Errorf("result = %+v; expected stdout 5, stderr %q and exit status 3", result, message)
	}
}

func TestReadStdinReportsAdvancedOffset(t *testing.T) {
	runner := newRunner(t)
	for _, step := range []string{"solve=rescue", "size", "solve=rescue"} {
		command := newCommand(largeLimits, testutil.HelperProcess(step)...)
		result, err := runner.Run(t.Context(), command, strings.NewReader("1\n1 2\nra\n"))
		if expected := step != "size"; err != nil || result.ReadStdin != expected {
			t.Errorf("%s: ReadStdin = %v, error %v; expected %v", step, result.ReadStdin, err, expected)
		}
	}
}

func TestExceededLimitKillsProgram(t *testing.T) {
	shortLimits := Limits{100 * time.Millisecond, largeLimits.Memory}
	smallLimits := Limits{largeLimits.Time, 120 * MB}
	exceedsTime := func(result Result) bool { return result.Time > shortLimits.Time || result.WallTimeExceeded }
	exceedsMemory := func(result Result) bool {
		return result.Memory > smallLimits.Memory && result.Time < smallLimits.Time
	}
	exceedsOutput := func(output Output, limit Bytes) func(Result) bool {
		return func(result Result) bool { return result.ExceededOutput == output && result.ExceededLimit == limit }
	}
	for _, test := range []struct {
		steps      string
		limits     Limits
		isExceeded func(Result) bool
	}{
		{"spin", shortLimits, exceedsTime},
		{"sleep", shortLimits, exceedsTime},
		{"run spin", shortLimits, exceedsTime},
		{"allocate=200 sleep", smallLimits, exceedsMemory},
		{"run allocate=200 sleep", smallLimits, exceedsMemory},
		{"write-loop=1", largeLimits, exceedsOutput(Stdout, MB)},
		{"write-loop=2", largeLimits, exceedsOutput(Stderr, 64*MB)},
	} {
		result := runInProcess(t, test.limits, testutil.HelperProcess(strings.Fields(test.steps)...))
		if !test.isExceeded(result) || result.ExitError == "" {
			t.Errorf("%s: exit error %q, time %v, memory %v, exceeded output %q; expected a kill at the limit",
				test.steps, result.ExitError, result.Time, result.Memory, result.ExceededOutput)
		}
	}
}

func TestFilesAreLimitedAndRemoved(t *testing.T) {
	runner := newRunner(t)
	command := newCommand(largeLimits, testutil.HelperProcess("fill-temp-file")...)
	result, err := runner.Run(t.Context(), command, strings.NewReader(""))
	remainingFiles, _ := filepath.Glob(filepath.Join(runner.dir, "*", "scratch", "*"))
	if err != nil || result.ExceededOutput != Files || !result.WroteFiles || remainingFiles != nil {
		t.Errorf("err = %v, exceeded output = %q, remaining files = %v; expected nil, %q and none",
			err, result.ExceededOutput, remainingFiles, Files)
	}
}

func TestUnusableTempDirReturnsError(t *testing.T) {
	runner := New(writeFile(t, "file", ""))
	command := newCommand(largeLimits, testutil.HelperProcess()...)
	_, err := runner.Run(t.Context(), command, strings.NewReader(""))
	isTempDirError := err != nil && strings.Contains(err.Error(), "cannot use the temporary directory")
	if !isTempDirError || CheckDiskSpace(runner.dir, 1) == nil {
		t.Errorf("err = %v; expected a temporary directory error from Run and CheckDiskSpace", err)
	}
}

func TestGracePeriodAppliesOnlyToFirstLaunch(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	limits := Limits{700 * time.Millisecond, largeLimits.Memory}
	delayedCommand := newCommand(limits, testutil.HelperProcess("delay="+filepath.Join(t.TempDir(), "seen"))...)
	delayedCommand.IsFirstLaunch = true
	if result := runCommand(t, delayedCommand); result.ExitError != "" || result.Time > limits.Time {
		t.Errorf("delayed first launch: result = %+v; expected exit status 0 within %v", result, limits.Time)
	}
	limits.Time /= 7
	sleepCommand := newCommand(limits, testutil.HelperProcess("sleep")...)
	sleepCommand.IsFirstLaunch = true
	if result := runCommand(t, sleepCommand); result.Time <= limits.Time && !result.WallTimeExceeded {
		t.Errorf("sleeping program: result = %+v; expected a time over %v", result, limits.Time)
	}
}

func TestMemoryLimitsCapConcurrency(t *testing.T) {
	runner := newRunner(t)
	limits := Limits{largeLimits.Time, maxConcurrentMemory/2 + 1}
	command := newCommand(limits, testutil.HelperProcess("lock="+filepath.Join(t.TempDir(), "lock"))...)
	exitErrors := make(chan string)
	for range 4 {
		go func() {
			result, _ := runner.Run(t.Context(), command, strings.NewReader(""))
			exitErrors <- result.ExitError
		}()
	}
	if combinedErrors := <-exitErrors + <-exitErrors + <-exitErrors + <-exitErrors; combinedErrors != "" {
		t.Errorf("exit errors = %q; expected none, as the runs must not overlap", combinedErrors)
	}
}

// assertFileSizeStable fails if the file at path is still growing.
func assertFileSizeStable(t *testing.T, path string) {
	t.Helper()
	initialData := readHeadTail(path, 1<<20, 0)
	time.Sleep(100 * time.Millisecond)
	if len(readHeadTail(path, 1<<20, 0)) != len(initialData) {
		t.Errorf("size of %s changed; expected it to stay at %d bytes", path, len(initialData))
	}
}

func TestChildrenAreKilledOnExit(t *testing.T) {
	heartbeatPath := filepath.Join(t.TempDir(), "alive")
	result := runInProcess(t, largeLimits, testutil.HelperProcess("stdout=1", "detach", "append-loop="+heartbeatPath))
	if result.ExitError != "" || string(result.Stdout) != "1" {
		t.Errorf("result = %+v; expected exit status 0 and stdout 1", result)
	}
	assertFileSizeStable(t, heartbeatPath)
}

func TestCancelKillsProcessTree(t *testing.T) {
	runner := newRunner(t)
	heartbeatPath := filepath.Join(t.TempDir(), "alive")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for len(readHeadTail(heartbeatPath, 1, 0)) == 0 {
			time.Sleep(time.Millisecond)
		}
		cancel()
	}()
	command := newCommand(largeLimits, testutil.HelperProcess("run", "append-loop="+heartbeatPath)...)
	_, err := runner.Run(ctx, command, strings.NewReader(""))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("err = %v; expected context.Canceled", err)
	}
	assertFileSizeStable(t, heartbeatPath)

	command = newCommand(largeLimits, testutil.HelperProcess("stdout=again")...)
	result, err := runner.Run(t.Context(), command, strings.NewReader(""))
	if err != nil || string(result.Stdout) != "again" {
		t.Errorf("next run: result = %+v, err = %v; expected stdout %q", result, err, "again")
	}
}

func TestMemoryExcludesCallerAndSupervisor(t *testing.T) {
	allocation := make([]byte, 300<<20)
	for i := 0; i < len(allocation); i += 1 << 12 {
		allocation[i] = 1
	}
	runner := newRunner(t)
	command := newCommand(largeLimits, testutil.HelperProcess()...)
	baselineResult, _ := runner.Run(t.Context(), command, strings.NewReader(""))
	command = newCommand(largeLimits, testutil.HelperProcess("allocate=60")...)
	allocationResult, _ := runner.Run(t.Context(), command, strings.NewReader(""))
	if baselineResult.Memory > 60*MB || allocationResult.Memory < 45*MB ||
		allocationResult.Memory > Bytes(len(allocation)) {
		t.Errorf("memory = %v without allocation, %v with 60 MB; expected at most 60 MB, and 45 to 300 MB",
			baselineResult.Memory, allocationResult.Memory)
	}
	result := runInProcess(t, largeLimits, testutil.HelperProcess())
	if result.Memory > 60*MB {
		t.Errorf("memory = %v; expected it to exclude the supervisor's", result.Memory)
	}
}

func TestReadHeadTailOmitsMiddleBytes(t *testing.T) {
	path := writeFile(t, "f", "0123456789")
	for size, expected := range map[int64]string{2: "0189", 5: "0123456789", 6: "0123456789", 20: "0123456789"} {
		if actual := string(readHeadTail(path, size, size)); actual != expected {
			t.Errorf("size %d: actual %q, expected %q", size, actual, expected)
		}
	}
}

// A lateCancelContext is canceled just after a given call of Err has returned nil.
type lateCancelContext struct {
	context.Context
	cancel             context.CancelFunc
	remainingCallCount int
}

func (c *lateCancelContext) Err() error {
	err := c.Context.Err()
	c.remainingCallCount--
	if c.remainingCallCount == 0 {
		c.cancel()
		time.Sleep(20 * time.Millisecond) // lets a context.AfterFunc run
	}
	return err
}

func TestLateCancelDiscardsSupervisor(t *testing.T) {
	runner := newRunner(t)
	command := newCommand(largeLimits, testutil.HelperProcess("stdout=1")...)
	command.Exclusive = true // a retry would hide the dead supervisor
	for callCount := 1; callCount <= 3; callCount++ {
		ctx, cancel := context.WithCancel(t.Context())
		runner.Run(&lateCancelContext{ctx, cancel, callCount}, command, strings.NewReader(""))
		cancel()
		result, err := runner.Run(t.Context(), command, strings.NewReader(""))
		if err != nil || string(result.Stdout) != "1" {
			t.Errorf("canceled after call %d of Err: next run has stdout %q, err = %v; expected stdout 1",
				callCount, result.Stdout, err)
		}
	}
}

func TestGetFreeSpaceReturnsKnownSize(t *testing.T) {
	if freeSpace := getFreeSpace(t.TempDir()); freeSpace < MB || freeSpace == math.MaxInt64 {
		t.Errorf("free space = %v; expected a known size of at least 1 MB", freeSpace)
	}
}

func TestStdinIsTruncatedBetweenRuns(t *testing.T) {
	runner := newRunner(t)
	command := newCommand(largeLimits, testutil.HelperProcess("size")...)
	for _, size := range []int{9, 2, 0, 5, 2 << 20, 1} {
		result, err := runner.Run(t.Context(), command, strings.NewReader(strings.Repeat("1", size)))
		if err != nil || string(result.Stdout) != fmt.Sprintln(size) {
			t.Errorf("stdin size = %q, err = %v; expected %d", result.Stdout, err, size)
		}
	}
}
