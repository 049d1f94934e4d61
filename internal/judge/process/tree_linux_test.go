package process

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"
	"time"

	"knightpath/internal/testutil"
	"knightpath/internal/text"
)

func TestChildInNewSessionIsKilled(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip("needs setsid")
	}
	heartbeatPath := filepath.Join(t.TempDir(), "alive")
	child := text.QuoteCommand("linux", testutil.HelperProcess("append-loop="+heartbeatPath))
	script := "setsid " + child + " & until [ -s " + strconv.Quote(heartbeatPath) + " ]; do sleep 0.01; done"
	runInProcess(t, largeLimits, []string{"/bin/sh", "-c", script})
	assertFileSizeStable(t, heartbeatPath)
}

func TestStackSizeIsApplied(t *testing.T) {
	hardLimit, _ := exec.Command("/bin/sh", "-c", "ulimit -Hs").Output()
	if strings.TrimSpace(string(hardLimit)) != "unlimited" {
		t.Skip("needs an unlimited hard stack limit")
	}
	result := runCommand(t, newCommand(Limits{largeLimits.Time, 100 * MB}, "/bin/sh", "-c", "ulimit -s; kill -SEGV $$"))
	if string(result.Stdout) != "102400\n" || !strings.Contains(result.ExitError, "segmentation") {
		t.Errorf("stdout = %q, result = %+v; expected 102400 and a segmentation fault", string(result.Stdout), result)
	}
}

func TestThreadsAreMeasuredAfterMainThreadExits(t *testing.T) {
	t.Parallel()
	const code = `#include <pthread.h>
		#include <string.h>
		#include <unistd.h>
		char buffer[40 << 20];
		void *run_worker(void *arg) { usleep(50000); memset(buffer, 1, sizeof buffer); sleep(600); return buffer; }
		int main(void) { pthread_t t; pthread_create(&t, 0, run_worker, 0); pthread_exit(0); }`
	executable := compileC(t, code)
	result := runCommand(t, newCommand(Limits{time.Minute, 8 * MB}, executable))
	if result.Memory < 8*MB || result.Time > time.Minute {
		t.Errorf("result = %+v; expected at least 8 MB within 1 minute", result)
	}
	result = runCommand(t, newCommand(Limits{100 * time.Millisecond, 64 * MB}, executable))
	if result.Time < 100*time.Millisecond {
		t.Errorf("result = %+v; expected at least 100 ms", result)
	}
}

// sharedMemoryCases maps the body of a main function to the number of copies of its buffer that it keeps resident.
var sharedMemoryCases = map[string]Bytes{
	"memset(buffer, 1, sizeof buffer); if (!vfork()) { usleep(300000); _exit(0); }": 1,
	"memset(buffer, 1, sizeof buffer); fork(); usleep(300000);":                     1,
	"fork(); memset(buffer, 1, sizeof buffer); sleep(1);":                           2,
}

// compileSharedMemoryCase returns the path of an executable that has a 40 MB buffer and runs body.
func compileSharedMemoryCase(t *testing.T, body string) string {
	const includes = "#include <string.h>\n#include <unistd.h>\n#include <sys/wait.h>\n"
	return compileC(t, includes+"char buffer[40 << 20];\nint main(void) { "+body+" wait(0); }")
}

func TestSharedMemoryCountsOnce(t *testing.T) {
	for body, expectedCopyCount := range sharedMemoryCases {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			result := runCommand(t, newCommand(largeLimits, compileSharedMemoryCase(t, body)))
			if result.Memory/(40*MB) != expectedCopyCount {
				t.Errorf("%s: memory = %v; expected %d copies of 40 MB", body, result.Memory, expectedCopyCount)
			}
		})
	}
}

// simulateMinimalProc hides the children files, smaps_rollup and VmHWM from runInProcess.
func simulateMinimalProc(t *testing.T) {
	// A child's peak memory starts from this process's, which earlier tests have raised. So reset it.
	debug.FreeOSMemory()
	os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
	t.Cleanup(func() { readProcFile = os.ReadFile })
	readProcFile = func(path string) ([]byte, error) {
		if name := filepath.Base(path); name == "children" || name == "smaps_rollup" {
			return nil, os.ErrNotExist
		}
		data, err := os.ReadFile(path)
		return bytes.ReplaceAll(data, []byte("VmHWM:"), []byte("Hidden:")), err
	}
}

func TestMinimalProcGivesSameResults(t *testing.T) {
	simulateMinimalProc(t)
	t.Run("limits", TestExceededLimitKillsProgram)
	t.Run("orphans", TestChildInNewSessionIsKilled)
	t.Run("child CPU time", func(t *testing.T) {
		child := exec.Command("/bin/sh", "-c", "(while :; do :; done) & wait")
		child.SysProcAttr = newProcessGroupAttr()
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		p := &process{child.Process}
		defer p.killProcessTree()
		deadline := time.Now().Add(largeLimits.Time)
		for p.sampleUsage().cpuTime < 50*time.Millisecond && time.Now().Before(deadline) {
			time.Sleep(sampleInterval)
		}
		if usage := p.sampleUsage(); usage.cpuTime < 50*time.Millisecond || !usage.isRunnable {
			t.Errorf("usage = %+v; expected the CPU time and the state of the busy child", usage)
		}
	})
	t.Run("shared memory", func(t *testing.T) {
		for body, expectedCopyCount := range sharedMemoryCases {
			result := runInProcess(t, largeLimits, []string{compileSharedMemoryCase(t, body)})
			if result.Memory/(40*MB) != expectedCopyCount {
				t.Errorf("%s: memory = %v; expected %d copies of 40 MB", body, result.Memory, expectedCopyCount)
			}
		}
	})
}

func TestProgramCannotModifyInputFile(t *testing.T) {
	path := writeFile(t, "1.in", "original")
	input, _ := os.Open(path)
	defer input.Close()
	command := newCommand(largeLimits, "/bin/sh", "-c", "cat; : > /dev/stdin")
	result, err := newRunner(t).Run(t.Context(), command, input)
	actual, _ := os.ReadFile(path)
	if err != nil || string(result.Stdout) != "original" || string(actual) != "original" {
		t.Errorf("err = %v, stdout = %q, input file = %q; expected both to be \"original\"", err, result.Stdout, actual)
	}
}

// compileC returns the path of an executable built from code.
func compileC(t *testing.T, code string) string {
	source := writeFile(t, "a.c", code)
	executable := source + ".exe"
	output, err := exec.Command(testutil.RequireTool(t, "cc"), "-pthread", "-o", executable, source).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return executable
}
