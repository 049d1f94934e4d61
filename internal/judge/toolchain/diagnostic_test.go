package toolchain

import (
	"errors"
	"regexp"
	"testing"

	"knightpath/internal/testutil"
)

func TestCompileErrorReportsFirstDiagnostic(t *testing.T) {
	for name, test := range map[string]struct{ code, expected string }{
		"warns.c": {"void f() { int unused; }\nint main() { return answer; }", "warns.c:2: .*answer"},
		"new.cpp": {"static_assert(__cplusplus > 201402, \"\");\nint main() { return anwser; }",
			"new.cpp:2: .*anwser"},
		"forgot.cpp": {"int main() { std::vector<int> v; }", "forgot.cpp:1: .*(vector|std)"},
		"header.cpp": {"#include <set>\nstruct P {};\nint main() { std::set<P> s; s.insert(P()); }",
			"header.cpp:3: .*(operator<|binary)"},
		"link.c": {"int f(void);\nint main() { int unused; return f(); }",
			"link.c: (undefined reference|Undefined)"},
		"disk.c":     {`int main() { puts("No space left on device") }`, "disk.c:1: expected"},
		"region.cpp": {"#pragma region 读入，\nint a = anwser;", "region.cpp:2: .*anwser"},
		"macro.c":    {"#define UNUSED ；\nint a = anwser;", "macro.c:2: .*anwser"},
		"inactive.c": {"#ifdef LOCAL\n注意：\n#endif\nint a = anwser;", "inactive.c:4: .*anwser"},
		"raw.cpp":    {"auto s = R\"(\n；\n)\"; int a = anwser;", "raw.cpp:3: .*anwser"},
		"raw.go":     {"package main\nvar s = `\n；\n`\nfunc main() { anwser() }", "raw.go:5: undefined: anwser"},
		"wide.py":    {"x = 1\nprint（x)", "wide.py:2: U.FF08"},
		"splice.c": {"// C:\\ \nint a;\nint main() { return a; }",
			"splice.c:3: .* line 1 .* line 2 is commented out"},
		"syntax.py":  {"x = 1\nif x\n", "syntax.py:2: SyntaxError"},
		"comment.py": {"x = 1 # 好；\nif x\n", "comment.py:2: SyntaxError"},
		"string.py":  {"x = '''\n；'''\nif x\n", "string.py:3: SyntaxError"},
		"indent.py":  {"x = 1\n  y = 2\n", "indent.py:2: IndentationError"},
		"gbk.py":     {"x = 1\n\n# \xd6\xd0\n", "gbk.py:3: the encoding"},
		"typo.java":  {"class Main {\nint f() { return anwser; } }", "typo.java:2: cannot find variable anwser"},
		"wide.cpp":   {"// ；\nint a；\nint b;\nint main() { return \"；\"[0]; }", "wide.cpp:2: U.FF1B '；' is full-width"},
		"wide.java":  {"class Main {\nint a = （1); }", "wide.java:2: U.FF08"},
		"gbk.c":      {"int a\xa3\xbb\nint main() {}", "gbk.c:1: a character is full-width"},
		"later.c":    {"int a = anwser;\nint b；", "later.c:1: .*anwser"},
		"utf16.c":    {"\xff\xfei\x00n\x00t\x00", "utf16.c: the file is saved as UTF-16"},
		"old.cpp":    {"int constexpr;\nint main() { return anwser; }", "old.cpp:1: "},
		"typo.go":    {"package main\nfunc main() { anwser() }", "typo.go:2: undefined: anwser"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := buildAndRun(t, name, test.code, hduPolicy)
			compileErr, ok := errors.AsType[*CompileError](err)
			if !ok || !regexp.MustCompile("^"+test.expected).MatchString(compileErr.Error()) {
				t.Fatalf("err = %v, expected a *CompileError that matches %q", err, test.expected)
			}
			testutil.AssertPhrases(t, string(compileErr.FormatExcerpt()), "!unused")
		})
	}
}
