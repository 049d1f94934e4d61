package toolchain

import (
	"context"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"knightpath/internal/judge/process"
)

const cppHintPrefix = `(?i)(error|note): .*(gcd|lcm|clamp|optional|string_view|template arguments|`

var cppLanguage = newNativeLanguage(language{
	name:           "C++",
	extensions:     []string{".cpp", ".cc", ".cxx", ".c++", ".C"},
	sourceFileName: "main.cpp",
	tools:          []string{"g++", "clang++", "c++"},
	standards: []standard{
		// libc++ has next and prev even in C++98, so rename the functions to free the names for variables.
		{name: "C++98", flags: "-std=gnu++98 -Dnext(...)=next_(__VA_ARGS__) -Dprev(...)=prev_(__VA_ARGS__)"},
		{name: "C++98", flags: "-std=gnu++98"},
		{name: "C++11", flags: "-std=gnu++11"},
		{name: "C++14", flags: "-std=gnu++14"},
		{name: "C++17", flags: "-std=gnu++1z", hintPattern: cppHintPrefix + `C\+\+17)`},
		{name: "C++20", flags: "-std=gnu++2a", hintPattern: cppHintPrefix + `C\+\+20)`},
		{name: "C++23", flags: "-std=gnu++2b"},
	},
	defaultStandard: "C++14",
	emptyProgram:    "#include <cstdio>\nint main() {}",
	linksCUnits:     true,
	newSupportFile:  newUmbrellaHeader,
	build:           buildCpp,
})

// cppFlags keep as warnings what only newer compilers reject, and add the wrapper of <bits/stdc++.h>.
const cppFlags = "-Wno-c++11-narrowing -Wno-template-body -isystem include"

func buildCpp(ctx context.Context, b *build) ([]string, error) {
	var buildOnlyArgs []string
	header := b.runner.header
	switch {
	case b.standard.name != b.getDefaultStandard():
		buildOnlyArgs = []string{"-Wfatal-errors"} // only the first error is reported
	case b.tool == header.tool && startsWithUmbrellaHeader(b.source.Code):
		buildOnlyArgs = []string{"-include", header.path}
	}
	return buildExecutable(ctx, b, cppFlags, buildOnlyArgs...)
}

// A precompiledHeader is <bits/stdc++.h>, compiled by tool for the judge's default standard.
type precompiledHeader struct{ tool, path string }

// checkDiskSpace is a variable so that tests can simulate a full disk.
var checkDiskSpace = process.CheckDiskSpace

// Precompile precompiles <bits/stdc++.h> if enough of sources include it to amortize
// the cost, and the temporary directory has free space. No build may be in progress.
func (r *Runner) Precompile(ctx context.Context, policy Policy, sources iter.Seq[*Source]) {
	const breakEvenBuildCount = 4 // the header takes as long to compile as it saves in that many builds
	remainingCount := breakEvenBuildCount * r.CoreCount()
	for s := range sources {
		if s.language == &cppLanguage && startsWithUmbrellaHeader(s.Code) {
			remainingCount--
		}
		if remainingCount == 0 {
			r.precompileHeader(ctx, policy)
			return
		}
	}
}

func (r *Runner) precompileHeader(ctx context.Context, policy Policy) {
	const minFreeSpace = 64 * process.MB
	s := &Source{Code: []byte("#include <bits/stdc++.h>\n"), language: &cppLanguage}
	tools, err := s.findTools()
	if err != nil {
		return
	}
	b := build{runner: r, source: s, tool: tools[0], policy: policy}
	b.standard = cppLanguage.standards[cppLanguage.findStandardIndex(b.getDefaultStandard())]
	if b.createDir() != nil {
		return
	}
	path := filepath.Join(b.dir, cppLanguage.sourceFileName)
	_, err = b.runTool(ctx, append(b.listNativeFlags(cppFlags), "-xc++-header", path, "-o", path+".gch")...)
	if err == nil && checkDiskSpace(b.dir, minFreeSpace) == nil {
		r.header = precompiledHeader{b.tool, path}
		s.Code = append(s.Code, cppLanguage.emptyProgram...)
		if p, err := b.compile(ctx); err == nil {
			p.Remove()
			return
		}
	}
	r.header = precompiledHeader{}
	os.RemoveAll(b.dir)
}

// startsWithUmbrellaHeader reports whether only blank lines and comments precede the header in
// code. A comment must have no backslash or lone CR, either of which can move the end of a line.
func startsWithUmbrellaHeader(code []byte) bool {
	const commentPattern = `//[^\\\r\n]*\r?\n|/\*([^\\*]|\*+[^\\*/])*\*+/`
	return matchesPattern(`\A(\s|`+commentPattern+`)*#[ \t]*include[ \t]*<bits/stdc\+\+\.h>`, string(code))
}

// newUmbrellaHeader returns a header that includes GCC's, or substitutes for it. It adds <cassert>, which GCC 16 omits.
func newUmbrellaHeader() process.File {
	header := []byte("#include <cassert>\n" +
		"#if __has_include_next(<bits/stdc++.h>)\n#include_next <bits/stdc++.h>\n#else\n")
	for _, group := range []struct{ minVersion, names string }{
		{"199711", `cctype cerrno cfloat climits clocale cmath csetjmp csignal cstdarg cstddef cstdio cstdlib
			cstring ctime cwchar cwctype algorithm bitset complex deque exception fstream functional iomanip ios
			iostream iterator limits list locale map memory new numeric queue set sstream stack stdexcept string
			typeinfo utility valarray vector`},
		{"201103", `cfenv cinttypes cstdint array atomic chrono condition_variable forward_list future initializer_list
			mutex random ratio regex thread tuple type_traits typeindex unordered_map unordered_set`},
		{"201703", "any charconv optional string_view variant"},
		{"202002", "bit compare concepts format numbers ranges span"},
		{"202101", "expected flat_map flat_set mdspan print"},
	} {
		for name := range strings.FieldsSeq(group.names) {
			condition := "__cplusplus >= " + group.minVersion + " && __has_include(<" + name + ">)"
			header = append(header, "#if "+condition+"\n#include <"+name+">\n#endif\n"...)
		}
	}
	return process.File{Path: "include/bits/stdc++.h", Data: append(header, "#endif\n"...)}
}
