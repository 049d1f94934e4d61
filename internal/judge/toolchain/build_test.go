package toolchain

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"knightpath/internal/judge/process"
	"knightpath/internal/testutil"
)

var hduPolicy = Policy{JudgeLimits: newLimits(time.Second, 32), HasRuntimeAllowance: true}

// longTimeoutPolicy has a time limit that slow machines do not reach.
var longTimeoutPolicy = Policy{JudgeLimits: newLimits(time.Minute, 64), HasRuntimeAllowance: true}

// buildSource skips the test if the compiler is missing, or with -short.
func buildSource(t *testing.T, r *Runner, name, code string, policy Policy) (*Program, error) {
	testutil.SkipIfShort(t)
	source, err := ReadSource(writeFile(t, name, code))
	if err != nil {
		t.Skip(err)
	}
	source.Name = name
	return r.Build(t.Context(), source, policy)
}

func buildAndRun(t *testing.T, name, code string, policy Policy) (process.Result, error) {
	r := newRunner(t)
	program, err := buildSource(t, r, name, code, policy)
	if err != nil {
		return process.Result{}, err
	}
	return r.Run(t.Context(), program, strings.NewReader(""), process.MB)
}

func TestBuildAndRunEachLanguage(t *testing.T) {
	const cCode = `#include <stdio.h>
		int main(void) {
			static volatile int deep = 20 << 20;
			volatile char local[20 << 20];
			for (int i = deep - 1; i >= 0; i -= 1024) local[i] = 0;
			fclose(fopen("left-behind", "w"));
		#if defined ONLINE_JUDGE && defined __OPTIMIZE__
			printf("ok");
		#endif
			return local[deep - 1];
		}`
	const javaCode = `public class Main { public static void main(String[] a) { System.out.print("ok"); } }`
	const cpp14Code = `#include <cstdio>
		#include <string>
		using namespace std;
		auto data = "ok"; // ambiguous from C++17 on
		int main() { fputs(data, stdout); }`
	for name, code := range map[string]string{
		"-a b.c":   cCode,
		"张三.CPP":   "\uFEFF" + cCode,
		"old.cc":   cpp14Code,
		"sol.py":   `import os; print("ok" if "ONLINE_JUDGE" in os.environ else "", end="")`,
		"gbk.py":   "# coding: gbk\n# \xd6\xd0\nprint('ok', end='')",
		"any.java": "\uFEFF/* \xd6\xd0 */" + javaCode,
		"x.go":     "package main\nimport \"os\"\nfunc main() { os.Stdout.WriteString(\"ok\") }",
	} {
		t.Run(filepath.Ext(name), func(t *testing.T) {
			t.Parallel()
			policy := hduPolicy
			policy.UserLimits.Time = time.Minute
			result, err := buildAndRun(t, name, code, policy)
			if err != nil || string(result.Stdout) != "ok" || result.ExitError != "" {
				t.Errorf("err = %v, result = %+v, stderr = %s; expected stdout ok", err, result, result.Stderr)
			}
			if _, err := os.Stat("left-behind"); err == nil {
				t.Error("the program ran in the current directory, expected a temporary directory")
			}
		})
	}
}

func TestSourceIgnoresRuntimeVariables(t *testing.T) {
	t.Setenv("JAVA_TOOL_OPTIONS", "-XX:+UseG1GC")
	t.Setenv("PYTHONWARNINGS", "error")
	t.Setenv("PYTHONIOENCODING", "gbk")
	t.Setenv("FORCE_COLOR", "1")
	t.Setenv("TEACHER_TOKEN", "1")
	for name, code := range map[string]string{
		"b.py": "#!/usr/bin/env no-such-python\nimport os\nprint(os.getenv('TEACHER_TOKEN', '中 2'), end='')",
		"a.py": "import os\nprint(os.getenv('FORCE_COLOR', '中'), len('\\d'), end='')",
		"a.java": `class Main { public static void main(String[] a) throws Exception {
			System.out.write("中 2".getBytes("UTF-8")); } }`,
	} {
		t.Run(name, func(t *testing.T) {
			if r, err := buildAndRun(t, name, code, longTimeoutPolicy); err != nil || string(r.Stdout) != "中 2" {
				t.Errorf("err = %v, stdout = %q, stderr = %s; expected stdout 中 2", err, r.Stdout, r.Stderr)
			}
		})
	}
}

func TestWorkingDirectoryIsRecreatedPerRun(t *testing.T) {
	t.Parallel()
	r := newRunner(t)
	const code = "import os\nprint(len(os.listdir()))\nopen('left', 'w').write('x')\nopen(__file__, 'w')"
	p, err := buildSource(t, r, "a.py", code, longTimeoutPolicy)
	for range 2 {
		result, runErr := r.Run(t.Context(), p, strings.NewReader(""), process.MB)
		if err != nil || runErr != nil || strings.TrimSpace(string(result.Stdout)) != "1" {
			t.Errorf("build error = %v, run error = %v, result = %+v; expected stdout 1", err, runErr, result)
		}
	}
}

func TestReadSourceReportsMissingCompiler(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := ReadSource(writeFile(t, "a.cpp", ""))
	if err == nil || !strings.Contains(err.Error(), "g++ or clang++ or c++ is not on the PATH") {
		t.Errorf("err = %v, expected an error that lists the missing compilers", err)
	}
}

func TestStartErrorIncludesLikelyCause(t *testing.T) {
	r := newRunner(t)
	for name, expected := range map[string]string{
		"no-such-program":             "no-such-program: cannot run: ",
		"python3 my.py":               "there is no shell",
		"build.go":                    "give a source file without --",
		"../../../go.mod":             "compile it first",
		writeFile(t, "a.exe", "text"): "compile it first",
	} {
		_, err := r.Run(t.Context(), NewProgram([]string{name}, longTimeoutPolicy), strings.NewReader(""), process.MB)
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: err = %v, expected %s", name, err, expected)
		}
	}

	t.Chdir(filepath.Dir(writeFile(t, "mine", "")))
	err := NewProgram([]string{"mine"}, longTimeoutPolicy).newStartError(os.ErrNotExist)
	if !strings.Contains(err.Error(), "before a program in this directory") {
		t.Errorf("err = %v, expected advice to prefix the program with its directory", err)
	}
}

func TestMain(m *testing.M) { testutil.Main(m) }

func newRunner(t *testing.T) *Runner {
	r := NewRunner(t.TempDir())
	t.Cleanup(r.Close)
	return r
}

func writeFile(t *testing.T, name, data string) string {
	return testutil.WriteFile(t, t.TempDir(), name, data)
}

func newLimits(timeLimit time.Duration, megabytes process.Bytes) process.Limits {
	return process.Limits{Time: timeLimit, Memory: megabytes * process.MB}
}

func TestBuildFallsBackToOtherStandards(t *testing.T) {
	for standard, code := range map[string]string{
		"":      "int unix, linux; int main() { bool ok = true; return !ok; }",
		"C++17": "static_assert(__cplusplus > 201402, \"\"); int main() {}",
		"C++11": "static_assert(__cplusplus == 201103, \"\"); int main() {}",
		"C++98": "int constexpr; int main() { return constexpr; }",
	} {
		t.Run(standard, func(t *testing.T) {
			t.Parallel()
			p, err := buildSource(t, newRunner(t), "a.C", code, hduPolicy)
			if err != nil || p.Standard != standard {
				t.Errorf("program = %+v, err = %v; expected standard %q", p, err, standard)
			}
		})
	}
}

// C++14 has no gets, and C++98 has no auto.
func TestBuildTriesEachOlderStandard(t *testing.T) {
	t.Parallel()
	const code = "#include <cstdio>\nchar s[9];\nint main() { auto p = gets(s); return !p; }"
	if _, err := buildSource(t, newRunner(t), "a.cpp", code, hduPolicy); err != nil {
		t.Error(err)
	}
}

func TestDefaultStandardAndNoteFollowPolicy(t *testing.T) {
	const cpp14Code, cpp17Code = "char a[__cplusplus == 201402 ? 1 : -1];", "char a[__cplusplus > 201402 ? 1 : -1];"
	for _, test := range []struct{ name, code, standards, expected string }{
		{"a.cpp", cpp17Code, "C++17", "[]"},
		{"a.cpp", cpp14Code, "C++17", "[built as C++14, because it does not compile as C++17; " +
			"the judge offers only C++17, so expect CE there]"},
		{"a.cpp", cpp17Code, "C++14 C++17 C99", "[built as C++17, because it does not compile as C++14; " +
			"choose C++17 on the judge]"},
		{"a.c", "int asm;", "C++14 C99", "[]"},
		{"a.c", "int asm;", "C++17", "[built as C99, because it does not compile as C11; " +
			"check that the judge offers C99]"},
	} {
		t.Run(test.standards, func(t *testing.T) {
			t.Parallel()
			policy := Policy{JudgeLimits: hduPolicy.JudgeLimits, Standards: strings.Fields(test.standards)}
			p, err := buildSource(t, newRunner(t), test.name, test.code+"int main() { return 0; }", policy)
			if err != nil {
				t.Fatal(err)
			}
			if actual := fmt.Sprint(p.ListNotes()); actual != test.expected {
				t.Errorf("notes = %s, expected %s", actual, test.expected)
			}
		})
	}
}
