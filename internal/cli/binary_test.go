package cli

// These tests run knightpath as a separate process.

import (
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"knightpath/internal/judge/process"
	"knightpath/internal/judge/toolchain"
	"knightpath/internal/testutil"
)

// buildBinary compiles knightpath and returns the path of the executable.
func buildBinary(t testing.TB) string {
	testutil.RequireTool(t, "go")
	// Calling Stat on the root's sources invalidates the go test cache when they change.
	os.Stat("../../main.go")
	os.Stat("../../solver.go")
	path := filepath.Join(t.TempDir(), "knightpath.exe")
	if out, err := exec.Command("go", "build", "-o", path, "../..").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return path
}

func TestBinaryEndToEnd(t *testing.T) {
	binary := buildBinary(t)
	t.Run("is accepted by stress and judge", func(t *testing.T) {
		for _, name := range []string{"knight", "rescue", "hdu"} {
			selfCommand := []string{"--", binary, "--format", name}
			runCommand(t, "", "stress --for 1ms --time-limit 1m "+name, selfCommand...).
				assertOutput(0, `^no failure found.*\nlargest.*\n$`, `^$`)
			runCommand(t, "", "judge --time-limit 1m "+name, selfCommand...).assertOutput(0, `\nAC 20/20\n$`, `^$`)
		}
	})
	t.Run("reports a note on oversize knight boards", func(t *testing.T) {
		if runtime.GOOS != "linux" {
			t.Skip("requires a /dev/stdin that reopens the file at offset 0")
		}
		script := `if grep -qx 55 /dev/stdin; then exit 1; fi; exec "$0" /dev/stdin`
		runCommand(t, "", "stress knight --for 1ms --time-limit 1m -- sh -c", script, binary).
			assertOutput(0, `\nnote: .*n = 55`, `^$`)
	})
	t.Run("accepts a descriptor path as --input", func(t *testing.T) {
		if runtime.GOOS == "windows" {
			t.Skip("requires /dev/stdin")
		}
		for _, name := range []string{"/dev/stdin", "/dev/fd/0"} {
			stdin, _ := os.Open(samplePath)
			defer stdin.Close()
			cmd := exec.Command(binary, "stress", "knight", "--input", name, "--", binary)
			cmd.Stdin = stdin
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", name, err, out)
			}
		}
	})
	t.Run("appends to a descriptor path given as --output", func(t *testing.T) {
		if runtime.GOOS == "windows" {
			t.Skip("requires /dev/stdout")
		}
		logPath := writeFile(t, t.TempDir(), "log", "old\n")
		const script = `"$0" --output /dev/stdout "$1" >> "$2"; "$0" --output /dev/fd/3 "$1" 3>> "$2"`
		out, _ := exec.Command("sh", "-c", script, binary, samplePath, logPath).CombinedOutput()
		if readFile(logPath) != "old\n7\n7\n" {
			t.Errorf("log %q, expected %q; output %s", readFile(logPath), "old\n7\n7\n", out)
		}
	})
	t.Run("preserves SIG_IGN for SIGHUP", func(t *testing.T) {
		if runtime.GOOS == "windows" {
			t.Skip("requires POSIX signals")
		}
		const script = `trap "" HUP; exec "$0" judge knight --tests "$1" --time-limit 1m ` +
			`-- sh -c "kill -HUP $$; sleep 0.1; echo 7"`
		if out, err := exec.Command("sh", "-c", script, binary, samplePath).CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
	})
	t.Run("respects a CPU quota", func(t *testing.T) {
		info, err := buildinfo.ReadFile(binary)
		testutil.AssertPhrases(t, fmt.Sprint(info, err), "<nil>", "!containermaxprocs=0")
	})
	t.Run("bounds peak memory with GOMAXPROCS=64", func(t *testing.T) { testPeakMemory(t, binary) })
	t.Run("removes temporary files on a signal", func(t *testing.T) { testInterrupts(t, binary) })
}

func testPeakMemory(t *testing.T, binary string) {
	t.Setenv("GOMAXPROCS", "64")
	dir := t.TempDir()
	r := toolchain.NewRunner(dir)
	defer r.Close()
	measurePeakMemory := func(input string, args ...string) process.Bytes {
		policy := toolchain.Policy{UserLimits: process.Limits{Time: 5 * time.Minute, Memory: 1024 * process.MB}}
		program := toolchain.NewProgram(append([]string{binary}, args...), policy)
		result, err := r.Run(t.Context(), program, strings.NewReader(input), 4096*process.MB)
		if err != nil || result.ExitError != "" {
			t.Fatalf("%v: %v %s", args, err, result.ExitError)
		}
		return result.Memory
	}

	maxSizeInput := readFile("../../testdata/hard/knight-hard.in") + readFile("../../testdata/hard/knight-worst.in") +
		runCommand(t, "", "gen hdu --seed 1 --size 200 --cases 40").stdout +
		runCommand(t, "", "gen hdu --seed 1 --size 200 --cases 60 --kind snake").stdout
	for _, args := range [][]string{nil, {"explain", "--json"}} {
		if actual := measurePeakMemory(strings.Repeat(maxSizeInput, 5), args...); actual >= 64*process.MB {
			t.Errorf("%v uses %v within the statements' limits; expected under 64 MB", args, actual)
		}
	}

	guardRow := strings.Repeat("x", 2500) + "\n"
	wallRow := strings.Repeat("#", 2499)
	snakeRows := guardRow + wallRow + "x\n" + guardRow + "x" + wallRow + "\n"
	snake := "2501 2500\nr" + strings.Repeat(snakeRows, 625)[1:] + "a" + guardRow[1:]
	actual := measurePeakMemory(snake+snake, "explain", "--json", "--output", os.DevNull)
	if actual >= 512/4*process.MB {
		t.Errorf("a quarter of the largest grid uses %v; expected under 128 MB", actual)
	}

	// Each large search leaves garbage. With GOGC=off, only the soft memory limit triggers a collection.
	t.Setenv("GOGC", "off")
	r.Close()
	actual = measurePeakMemory(strings.Repeat(readFile("../../testdata/hard/knight-crowded.in"), 5))
	if actual >= 512*process.MB {
		t.Errorf("knight-crowded.in uses %v; expected under 512 MB", actual)
	}
}

func testInterrupts(t *testing.T, binary string) {
	if runtime.GOOS == "windows" {
		t.Skip("requires POSIX signals")
	}
	for _, test := range []struct {
		line           string
		status         int
		expectedStderr string
	}{
		{"stress knight --input " + samplePath + " --time-limit 1m -- sleep 600", 2,
			"interrupted after 0 files and 0 cases"},
		{"judge knight --time-limit 1m -- sleep 600", 2, "interrupted"},
		{"check - " + samplePath, 2, "interrupted"},
		{"gen knight --seed 1 --cases 999999999 --output DIR/out", 1, "interrupted"},
	} {
		for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
			var stderr strings.Builder
			dir := t.TempDir()
			cmd := exec.Command(binary, strings.Fields(strings.Replace(test.line, "DIR", dir, 1))...)
			cmd.Env = append(os.Environ(), "TMPDIR="+dir)
			cmd.Stderr = &stderr
			stdin, _ := cmd.StdinPipe()
			cmd.Start()
			// Each command installs its signal handler before it creates its first file.
			for entries := []os.DirEntry(nil); len(entries) == 0; entries, _ = os.ReadDir(dir) {
				time.Sleep(10 * time.Millisecond)
			}
			cmd.Process.Signal(signal)
			cmd.Wait()
			stdin.Close()
			remainingEntries, _ := os.ReadDir(dir)
			hasExpectedStderr := strings.Contains(stderr.String(), test.expectedStderr)
			if cmd.ProcessState.ExitCode() != test.status || len(remainingEntries) > 0 || !hasExpectedStderr {
				t.Errorf("%s: %v, stderr %q, files %v; expected status %d, stderr %q and no files",
					test.line, cmd.ProcessState, &stderr, remainingEntries, test.status, test.expectedStderr)
			}
		}
	}
}
