package toolchain

// This file parses the errors, warnings and sanitizer reports of GCC and Clang.

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"knightpath/internal/judge/process"
	"knightpath/internal/text"
)

// rewriteNativeError recognizes the linker's errors, and removes the lines that match noisePattern.
func rewriteNativeError(s *Source, e *CompileError) {
	const noisePattern = `(?m)^(cc1\S*: \w+: unrecognized|compilation terminated|At (global scope|top level):).*\n`
	if matchesPattern(relocationErrorPattern, e.Output) {
		*e = *s.newFinalError(0, "the global arrays are too large to link, at 2 GB or more; make the largest smaller")
		return
	}
	// Clang locates an error in a template at the #include, and names the user's line in a later note.
	note := findSubmatch(`(?m)^((?:`+projectDir+`/|main\.).*: note: .* (?:requested|required) here)`, e.Output)
	if d := s.locateDiagnostic(e.First.Text, note); d.Line > 0 && strings.HasPrefix(e.Output, "In file included from") {
		e.First = d
	}
	isHeaderMissing := matchesPattern(`(No such file or directory|file not found)$`, e.First.Text)
	e.isFinal = isHeaderMissing && !bytes.Contains(s.Code, []byte("__cplusplus"))
	e.isLinkError = matchesPattern(`^(ld returned|`+linkErrorPattern+`)`, e.First.Text)
	if e.isLinkError { // any source location in the output belongs to a warning
		e.First = Diagnostic{File: s.Name, Text: e.First.Text}
		e.Output = e.Output[strings.LastIndexByte(e.Output[:strings.Index(e.Output, e.First.Text)], '\n')+1:]
	}
	e.Output = regexp.MustCompile(noisePattern).ReplaceAllString(e.Output, "")
}

// A Warning is a compiler warning that may explain a failure.
type Warning struct {
	Diagnostic
	IsLikelyBug  bool // if false, correct programs trigger it too
	FallsThrough bool // execution may continue past the end of a function, into other code
	HidesCode    bool // a line splice has joined the next line to a comment
}

// parseWarnings returns the warnings in output that are about s itself and may mean a bug.
func (s *Source) parseWarnings(output string) []Warning {
	const maxWarningCount = 200 // each costs a scan of the source
	possibleBugFlags := []string{"return-type", "maybe-uninitialized", "sometimes-uninitialized"}
	pattern := `(?m)^` + regexp.QuoteMeta(s.getBuildPath()) + `:(\d+):\d+: warning: (.*) \[-W(.*)\]`
	var warnings []Warning
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(output, maxWarningCount) {
		lineNumber, _ := strconv.Atoi(match[1])
		flag := match[3]
		lines := text.SplitLines(s.Code, lineNumber+1)
		code := strings.Join(lines[min(max(lineNumber-1, 0), len(lines)):], "\n") // the line and the next
		w := Warning{File: s.Name, Line: lineNumber, Text: "the compiler warns: " + match[2]}
		w.FallsThrough = flag == "return-type" && s.language.name == "C++"
		w.HidesCode = flag == "comment" && matchesPattern(`\\[ \t]*\n\s*[^\s/]`, code)
		if w.HidesCode {
			w.Text = fmt.Sprintf("the // comment ends in a backslash, so line %d is commented out too "+
				"(in GBK and Big5, some characters end in that byte)", lineNumber+1)
		}
		w.IsLikelyBug = w.HidesCode || isLikelyBug(flag, w.Text+"\n"+strings.Split(code, "\n")[0])
		if w.IsLikelyBug || slices.Contains(possibleBugFlags, flag) {
			warnings = append(warnings, w)
		}
	}
	return warnings
}

// isLikelyBug reports whether a warning almost always means a bug. warningText is its message and
// its source line, joined by a line break. The patterns match code, as the text may be localized.
func isLikelyBug(flag, warningText string) bool {
	const inputPattern = `scanf|getchar|gets|fread|freopen`
	switch flag {
	case "format", "format=", "format-insufficient-args":
		return !matchesPattern(`\(\*\)\[|\blong\b`, warningText)
	case "empty-body":
		return !matchesPattern(inputPattern, warningText)
	case "unused-value", "unused-comparison":
		return !matchesPattern(`\n.*(for *\(|\+\+|--|\?|&&|\|\|)`, warningText)
	case "parentheses": // an assignment as a condition, or a & b == c
		return matchesPattern(`\n.*(if *\([^=]*[^=!<>]=[^=]|[^&|][&|^][^&|()]*(\([^()]*\))? *[=!]=)`, warningText) &&
			!matchesPattern(inputPattern, warningText)
	}
	const bugFlagPattern = `uninitialized|memset-.*|sizeof-pointer-memaccess|overflow|multichar|tautological-compare`
	return matchesPattern(`^(`+bugFlagPattern+`)$`, flag)
}

var sanitizerEnv = []string{
	"ASAN_OPTIONS=detect_leaks=0:handle_abort=1:handle_sigill=1:handle_sigtrap=1:quarantine_size_mb=16",
	"UBSAN_OPTIONS=print_stacktrace=1",
}

// BuildSanitized rebuilds p so that it stops at its first undefined behavior, or returns nil if that is
// not possible. The limits of the result allow for the overhead, and it is valid until p is removed.
func (r *Runner) BuildSanitized(ctx context.Context, p *Program) *Program {
	const outputName = "sanitized.exe"
	const flags = `-g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
		-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_DEBUG -o ` + outputName
	if p.build == nil || p.build.nativeArgs == nil {
		return nil
	}
	if _, err := p.build.runTool(ctx, slices.Concat(p.build.nativeArgs, strings.Fields(flags))...); err != nil {
		return nil
	}
	limits := process.Limits{Time: 3 * p.Limits.Time, Memory: p.Limits.Memory + 256*process.MB}
	sanitizedProgram := newProgram(nil, Policy{UserLimits: limits})
	sanitizedProgram.Command = []string{filepath.Join(p.build.dir, outputName)}
	sanitizedProgram.Source = p.Source
	sanitizedProgram.stackSize = p.stackSize
	return sanitizedProgram
}

// ParseSanitizerReport returns the error that a sanitizer wrote to stderr, at the first line of s that it names,
// or "". Sanitized frames are larger, so a stack overflow counts only if allowStackOverflow is set.
func (s *Source) ParseSanitizerReport(stderr []byte, allowStackOverflow bool) string {
	span := regexp.MustCompile(`(?m)^.*(runtime error: |ERROR: AddressSanitizer)`).FindIndex(stderr)
	if span == nil {
		return ""
	}
	report := string(stderr[span[0]:])
	kind := findSubmatch(`SUMMARY: AddressSanitizer: ([\w-]+)`, report)
	d := s.locateDiagnostic(findSubmatch(`^.*runtime error: (.*)`, report), report)
	switch {
	case d.Line == 0 || kind == "stack-overflow" && !allowStackOverflow:
		return ""
	case d.Text != "":
		d.Text = regexp.MustCompile(` 0x[0-9a-f]+`).ReplaceAllString(d.Text, "")
	case kind == "stack-overflow":
		d.Text = "stack overflow: infinite or too deep recursion, or a huge local array"
	case kind == "SEGV" || kind == "BUS":
		d.Text = "invalid memory access; check indexes and pointers"
	case kind == "ABRT" || kind == "ILL" || kind == "TRAP":
		d.Text = describeAbort(string(stderr[:span[0]]))
	default:
		d.Text = strings.ReplaceAll(kind, "-", " ")
		if access := findSubmatch(`((?:READ|WRITE) of size \d+)`, report); access != "" {
			d.Text += ": a " + strings.ToLower(access)
		}
		variable := findSubmatch(`(?:right of|after) global variable ('\w+')|('\w+').* <== Memory access`, report)
		if variable != "" {
			d.Text += ", outside " + variable
		}
	}
	return d.String()
}

// describeAbort summarizes the message that libstdc++ or libc++ wrote to stderr before it aborted.
func describeAbort(stderr string) string {
	assertion := findSubmatch("Assertion [`'](.*)' failed|assertion (.*) failed: ", stderr)
	exception := findSubmatch(`instance of '(.*)'\s+what\(\)(:) ( .*)|uncaught exception of type (.*)`, stderr)
	switch {
	case strings.Contains(assertion, "this->empty()") || strings.Contains(assertion, "!empty()"):
		return "an element is read or removed from an empty container"
	case strings.Contains(assertion, "size()") && strings.Contains(assertion, "__"):
		return "an index is beyond the end of a container"
	case assertion != "":
		return "the assertion " + assertion + " failed"
	case exception != "":
		return "uncaught " + exception
	}
	return "the program aborts"
}
