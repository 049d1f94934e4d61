package toolchain

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"knightpath/internal/judge/process"
	"knightpath/internal/testutil"
)

// installFakeTool puts a script first on the PATH.
func installFakeTool(t *testing.T, name, script string) string {
	path := writeFile(t, name, "#!/bin/sh\n"+script)
	os.Chmod(path, 0o777)
	t.Setenv("PATH", filepath.Dir(path)+":"+os.Getenv("PATH"))
	return path
}

func TestStubCompilerIsToolError(t *testing.T) {
	installFakeTool(t, "javac", "echo Unable to locate a Java Runtime. >&2; exit 1")
	_, err := buildAndRun(t, "a.java", "class Main {}", hduPolicy)
	if !isError[*ToolError](err) || !strings.Contains(err.Error(), "Unable to locate") {
		t.Errorf("err = %v, expected a *ToolError with the stub's message", err)
	}

	if _, err := exec.LookPath("cc"); err == nil {
		installFakeTool(t, "gcc", "exit 1")
		if _, err := buildAndRun(t, "a.c", "int main(void) { return 0; }", hduPolicy); err != nil {
			t.Errorf("err = %v, expected a successful build with the next tool", err)
		}
	}
}

// logCompilerArgs makes g++ log its arguments in a file, and returns a function that reads the file.
func logCompilerArgs(t *testing.T, prelude string) (readLog func() string) {
	compilerPath := testutil.RequireTool(t, "g++")
	logPath := filepath.Join(t.TempDir(), "log")
	installFakeTool(t, "g++", "log="+logPath+"\n"+prelude+"\necho \"$@\" >> $log; exec "+compilerPath+` "$@"`)
	return func() string {
		data, _ := os.ReadFile(logPath)
		return string(data)
	}
}

func TestSyntaxErrorSkipsIntermediateStandards(t *testing.T) {
	readLog := logCompilerArgs(t, "")
	_, err := buildAndRun(t, "a.cpp", "int main() { return 0 }", hduPolicy)
	testutil.AssertPhrases(t, fmt.Sprint(err)+readLog(), "a.cpp:1: expected", "gnu++2b", "gnu++98", "!gnu++1z",
		"!gnu++2a")

	p, err := buildSource(t, newRunner(t), "a.cpp", "#include <numeric>\nint main() { return std::gcd(0, 0); }",
		hduPolicy)
	if err != nil || p.Standard != "C++17" {
		t.Errorf("program = %+v, err = %v; expected C++17", p, err)
	}
}

func TestForkFailureInCompilerIsRetriedExclusively(t *testing.T) {
	if newRunner(t).CoreCount() < 2 {
		t.Skip("needs two cores")
	}
	logCompilerArgs(t, "mkdir $log.tried 2>/dev/null && { echo vfork: Resource temporarily unavailable; exit 1; }")
	if p, err := buildSource(t, newRunner(t), "a.cpp", "int main() {}", hduPolicy); err != nil || p.Standard != "" {
		t.Errorf("program = %+v, err = %v; expected the default standard", p, err)
	}
}

func TestSourcesSharePrecompiledHeader(t *testing.T) {
	readLog := logCompilerArgs(t, "")
	const code = "#include <bits/stdc++.h>\nint main() { return std::set<int>().size(); }"
	r := newRunner(t)
	s, _ := ReadSource(writeFile(t, "a.cpp", code))
	r.Precompile(t.Context(), hduPolicy, slices.Values([]*Source{s}))
	testutil.AssertPhrases(t, readLog(), "!c++-header")
	r.Precompile(t.Context(), hduPolicy, slices.Values(slices.Repeat([]*Source{s}, 4*r.CoreCount())))
	offset := len(readLog())
	_, err := r.Build(t.Context(), s, hduPolicy)
	testutil.AssertPhrases(t, fmt.Sprint(err)+readLog()[offset:], "<nil>", " -include ")
}

func TestRelocationOverflowIsReportedAsLargeArray(t *testing.T) {
	t.Parallel()
	const code = "char a[3LL << 30], b[3LL << 30], c[3LL << 30];\n" +
		"int main(int n, char **v) { return a[n] + b[n] + c[n]; }"
	_, err := buildAndRun(t, "a.c", code, hduPolicy)
	if runtime.GOARCH == "amd64" {
		testutil.AssertPhrases(t, fmt.Sprint(err), "a.c: the global arrays are too large")
	}
}

func TestScriptOnPathUsesRuntimeLimits(t *testing.T) {
	installFakeTool(t, "my-solution", "exec python3 sol.py")
	if actual := NewProgram([]string{"my-solution"}, hduPolicy).Limits.Time; actual != 3*hduPolicy.JudgeLimits.Time {
		t.Errorf("time limit = %v, expected that of Python", actual)
	}
}

func TestJVMIsResolvedFromCompilerDirectory(t *testing.T) {
	testutil.RequireTool(t, "javac")
	installFakeTool(t, "java", "exit 9")
	r, err := buildAndRun(t, "a.java", "class Main { public static void main(String[] a) {} }", longTimeoutPolicy)
	if err != nil || r.ExitError != "" {
		t.Errorf("err = %v, result = %+v; expected exit status 0", err, r)
	}
}

// On macOS, g++ is Clang with libc++.
func TestFallbackHeaderWithLibcxx(t *testing.T) {
	probeCommand := exec.Command(testutil.RequireTool(t, "clang++"), "-stdlib=libc++", "-xc++", "-o", os.DevNull, "-")
	probeCommand.Stdin = strings.NewReader("#include <vector>\nint main() {}")
	if probeCommand.Run() != nil {
		t.Skip("needs clang++ and libc++")
	}
	installFakeTool(t, "g++", `exec clang++ -stdlib=libc++ "$@"`)
	const code = "#include <bits/stdc++.h>\nint main() { std::unordered_map<int, std::bitset<9>> m; return m.size(); }"
	const cpp98Code = "#include <algorithm>\nusing namespace std;\nint next[2];\nint main() { return next[1]; }"
	for _, code := range []string{code, cpp98Code} {
		if r, err := buildAndRun(t, "a.cpp", code, longTimeoutPolicy); err != nil || r.ExitError != "" {
			t.Errorf("err = %v, result = %+v; expected exit status 0", err, r)
		}
	}
}

// The first errors of C++14 and C++23 are on one line, but C++17 accepts the source.
func TestSkippingStandardsRequiresEqualErrorColumn(t *testing.T) {
	installFakeTool(t, "g++", `case "$*" in
		*gnu++1z*) exit 0;;
		*gnu++2b*) echo "main.cpp:1:9: error: b";;
		*) echo "main.cpp:1:2: error: a";;
	esac; exit 1`)
	p, err := buildSource(t, newRunner(t), "a.cpp", "", hduPolicy)
	if err != nil || p.Standard != "C++17" {
		t.Errorf("program = %+v, err = %v; expected C++17", p, err)
	}
}

func TestPrecompiledHeaderIsDiscardedWithoutDiskSpace(t *testing.T) {
	installFakeTool(t, "g++", "exit 0")
	s := NewSource("a.cpp", []byte("#include <bits/stdc++.h>"))
	defer func() { checkDiskSpace = process.CheckDiskSpace }()
	for _, diskErr := range []error{nil, syscall.ENOSPC} {
		checkDiskSpace = func(string, process.Bytes) error { return diskErr }
		r := newRunner(t)
		r.Precompile(t.Context(), hduPolicy, slices.Values(slices.Repeat([]*Source{s}, 4*r.CoreCount())))
		if isKept := r.header.path != ""; isKept != (diskErr == nil) {
			t.Errorf("disk error %v: header path = %q, expected a path only without an error", diskErr, r.header.path)
		}
	}
}

func TestPythonShimRunsOnce(t *testing.T) {
	logPath := filepath.Join(t.TempDir(), "log")
	pythonPath := testutil.RequireTool(t, "python3")
	installFakeTool(t, "python3", "printf x >> "+logPath+"; PATH=${PATH#*:} exec "+pythonPath+` "$@"`)
	r := newRunner(t)
	for range 2 {
		p, err := buildSource(t, r, "a.py", "print(1)", longTimeoutPolicy)
		if err != nil || r.CheckRuntime(t.Context(), p) != nil {
			t.Fatal(err)
		}
	}
	if log, _ := os.ReadFile(logPath); string(log) != "x" {
		t.Errorf("the shim ran %d times, expected once", len(log))
	}
}

func TestOnlySourcesAreConfined(t *testing.T) {
	const landlockSyscallNumber, versionFlag = 444, 1
	if _, _, errno := syscall.Syscall(landlockSyscallNumber, 0, 0, versionFlag); errno != 0 {
		t.Skip("needs Landlock")
	}
	path := writeFile(t, "marks.csv", "kept")
	code := fmt.Sprintf("#include <stdio.h>\nint main(void) { return fopen(%q, \"w\") != 0; }", path)
	result, err := buildAndRun(t, "a.c", code, longTimeoutPolicy)
	if data, _ := os.ReadFile(path); err != nil || result.ExitError != "" || string(data) != "kept" {
		t.Errorf("err = %v, result = %+v, file = %q; expected an unmodified file", err, result, data)
	}
	t.Setenv("TEACHER_TOKEN", "secret")
	command := NewProgram([]string{"/bin/sh", "-c", `printf "$TEACHER_TOKEN" > "$0"`, path}, longTimeoutPolicy)
	_, err = newRunner(t).Run(t.Context(), command, strings.NewReader(""), process.MB)
	if data, _ := os.ReadFile(path); err != nil || string(data) != "secret" {
		t.Errorf("command: err = %v, file = %q; expected secret", err, data)
	}
}

func TestBuildReturnsDiskErrorWhenDiskIsFull(t *testing.T) {
	installFakeTool(t, "gcc", "exit 1")
	defer func() { checkDiskSpace = process.CheckDiskSpace }()
	checkDiskSpace = func(string, process.Bytes) error { return syscall.ENOSPC }
	if _, err := buildSource(t, newRunner(t), "a.c", "", hduPolicy); err != syscall.ENOSPC {
		t.Errorf("err = %v, expected ENOSPC", err)
	}
}

func TestUmbrellaHeaderDeclaresAssert(t *testing.T) {
	dir := t.TempDir()
	testutil.WriteFile(t, dir, "bits/stdc++.h", "#define SYSTEM_HEADER_WITHOUT_ASSERT 1")
	t.Setenv("CPLUS_INCLUDE_PATH", dir)
	const code = "#include <bits/stdc++.h>\nint main() { assert(SYSTEM_HEADER_WITHOUT_ASSERT); }"
	if _, err := buildSource(t, newRunner(t), "a.cpp", code, hduPolicy); err != nil {
		t.Error(err)
	}
}
