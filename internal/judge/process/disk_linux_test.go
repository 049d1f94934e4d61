package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
)

// runOnSmallDisk reruns t in a private mount namespace, where it calls test with a Runner on a 40 MB tmpfs.
func runOnSmallDisk(t *testing.T, test func(runner *Runner)) {
	const mountPointVariable = "KNIGHTPATH_TEST_MOUNT_POINT"
	if dir := os.Getenv(mountPointVariable); dir != "" {
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=40m"); err != nil {
			t.Fatal(err)
		}
		runner := New(dir)
		defer runner.Close()
		test(runner)
		return
	}
	if exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", t.TempDir()).Run() != nil {
		t.Skip("needs unshare and permission to mount a tmpfs in a user namespace")
	}
	executable, _ := os.Executable()
	child := exec.Command("unshare", "-rm", executable, "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), mountPointVariable+"="+t.TempDir())
	if output, err := child.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}

// runScript runs a shell script confined to the scratch directory, with a file limit larger than the disk.
func runScript(t *testing.T, runner *Runner, script string) (Result, error) {
	command := newCommand(largeLimits, "/bin/sh", "-c", script)
	command.UseScratchDir = true
	command.IsConfined = true
	command.FileLimit = 1024 * MB
	return runner.Run(t.Context(), command, strings.NewReader("12345"))
}

func TestDiskExhaustionIsIsolatedPerRun(t *testing.T) {
	runOnSmallDisk(t, func(runner *Runner) {
		var waitGroup sync.WaitGroup
		defer waitGroup.Wait()
		var isDone atomic.Bool
		defer isDone.Store(true)
		waitGroup.Go(func() {
			for !isDone.Load() {
				result, err := runScript(t, runner, "head -c 30000000 /dev/zero >&2 && cat > file && cat file")
				result.Stderr = nil
				if err != nil || result.ExceededOutput != "" || string(result.Stdout) != "12345" {
					t.Errorf("concurrent run: result = %+v, err = %v; expected stdout 12345", result, err)
				}
			}
		})
		waitGroup.Go(func() {
			files := []File{{Path: "source", Data: make([]byte, 2*MB)}}
			for !isDone.Load() {
				release := runner.AcquireCore()
				if err := WriteFiles(runner.dir, files); err != nil {
					t.Errorf("concurrent write: %v", err)
				}
				release()
				os.Remove(filepath.Join(runner.dir, "source"))
			}
		})
		for script, expected := range map[string]Output{
			"yes":                              Stdout,
			"yes >&2":                          Stderr,
			"while :; do yes >&2; done":        Stderr,
			"yes > file":                       Files,
			"while :; do yes >> file; done":    Files,
			"yes | split -b 100000; sleep 600": Files,
			"head -c 9000000 /dev/zero > file; yes >&2": Stderr,
		} {
			result, err := runScript(t, runner, script)
			if err != nil || result.ExceededOutput != expected || result.Time > largeLimits.Time {
				t.Errorf("%s: output = %q, err = %v; expected %q", script, result.ExceededOutput, err, expected)
			}
		}
	})
}

func TestDiskFullBeforeRunReturnsError(t *testing.T) {
	runOnSmallDisk(t, func(runner *Runner) {
		for _, freeSpace := range []Bytes{0, 8 << 10, MB} {
			os.WriteFile(filepath.Join(runner.dir, "padding"), make([]byte, 40*MB-freeSpace), 0o666)
			_, err := runScript(t, runner, "head -c 2000000 /dev/zero >&2")
			if err == nil || !strings.Contains(err.Error(), "cannot use the temporary directory") {
				t.Errorf("%d bytes free: err = %v; expected a temporary directory error", freeSpace, err)
			}
		}
	})
}
