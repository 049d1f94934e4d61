package process

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"knightpath/internal/testutil"
)

// requireLandlock skips t unless the kernel's Landlock controls renaming and truncation.
func requireLandlock(t *testing.T) {
	if abi, _, errno := syscall.Syscall(sysCreateRuleset, 0, 0, queryABIVersion); errno != 0 || abi < 3 {
		t.Skip("needs Landlock ABI 3")
	}
	if strings.HasPrefix(os.TempDir(), "/dev/shm") {
		t.Skip("needs a temporary directory outside /dev/shm")
	}
}

// runInScratchDir runs args on runner, in the scratch directory.
func runInScratchDir(t *testing.T, runner *Runner, isConfined bool, args ...string) Result {
	t.Helper()
	command := newCommand(largeLimits, args...)
	command.UseScratchDir = true
	command.IsConfined = isConfined
	result, err := runner.Run(t.Context(), command, strings.NewReader(""))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestConfinementDeniesWritesOutsideScratchDir(t *testing.T) {
	requireLandlock(t)
	runner := newRunner(t) // its one supervisor alternates between confined and unconfined runs
	for _, script := range []string{
		": > $0/file", "echo >> $0/file", "truncate -s 0 $0/file", "rm $0/file", "mv $0/file .", "mv $0/file $0/new",
		": > $0/new", "mkdir $0/new", "rmdir $0/empty", "ln -s file $0/new", "mkfifo $0/new",
		"ln $0/file link && : > link", "ln -s $0/file link && : > link", ": > ../new",
	} {
		dir := t.TempDir()
		path := testutil.WriteFile(t, dir, "file", "original")
		os.Mkdir(filepath.Join(dir, "empty"), 0o777)
		result := runInScratchDir(t, runner, true, "/bin/sh", "-c", script, dir)
		actual, _ := os.ReadFile(path)
		if entries, _ := os.ReadDir(dir); result.ExitError == "" || string(actual) != "original" || len(entries) != 2 {
			t.Errorf("confined %s: exit error = %q, file = %q, entries = %v; expected a failure and no change",
				script, result.ExitError, actual, entries)
		}
		if result := runInScratchDir(t, runner, false, "/bin/sh", "-c", script, dir); result.ExitError != "" {
			t.Errorf("unconfined %s: stderr = %s; expected exit status 0", script, result.Stderr)
		}
	}
}

func TestConfinementAllowsScratchDirAndStreams(t *testing.T) {
	requireLandlock(t)
	const script = `set -e; mkdir a b; echo 1 > a/file; echo 2 > a/file; ln a/file b/link; mkfifo fifo; rm -r a
		cat /bin/sh > /dev/null; cat b/link > /dev/stdout; echo 3 > /dev/stderr; : > /dev/stdin`
	runner := newRunner(t)
	for _, previousScript := range []string{"true", ": > file", "rm -r $TMPDIR; mkdir $TMPDIR", "chmod 500 ."} {
		runInScratchDir(t, runner, false, "/bin/sh", "-c", previousScript)
		result := runInScratchDir(t, runner, true, "/bin/sh", "-c", script)
		if result.ExitError != "" || string(result.Stdout) != "2\n" || string(result.Stderr) != "3\n" {
			t.Errorf("after %s: stdout = %q, stderr = %q; expected 2 and 3", previousScript, result.Stdout,
				result.Stderr)
		}
	}
}

func TestConfinementAllowsPythonStandardLibrary(t *testing.T) {
	requireLandlock(t)
	const code = `import multiprocessing, os, tempfile, threading
if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory, tempfile.TemporaryFile() as file:
        file.write(b"1")
        os.makedirs("a/b")
        os.rename("a/b", directory + "/b")
    with multiprocessing.Pool(2) as pool:
        threading.Thread(target=print, args=[pool.map(abs, [-1, -2])]).start()
`
	python := testutil.RequireTool(t, "python3")
	result := runInScratchDir(t, newRunner(t), true, python, writeFile(t, "a.py", code))
	if result.ExitError != "" || string(result.Stdout) != "[1, 2]\n" {
		t.Errorf("stdout = %q, stderr = %s; expected stdout [1, 2]", result.Stdout, result.Stderr)
	}
}
