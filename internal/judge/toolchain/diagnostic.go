package toolchain

// This file parses the parts of compiler errors and crash reports that all languages share.

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"knightpath/internal/judge/process"
	"knightpath/internal/text"
)

// A Diagnostic is a tool's message about one line of a source.
type Diagnostic struct {
	File   string
	Line   int // 0 if unknown
	column int
	Text   string
}

// String returns one line of plain text, such as "sol.c:8: division by zero".
func (d Diagnostic) String() string {
	const maxTextLength = 200
	if len(d.Text) > maxTextLength {
		d.Text = strings.ToValidUTF8(d.Text[:maxTextLength], "") + " ..."
	}
	if d.Line == 0 {
		return text.Escape(d.File) + ": " + text.Escape(d.Text)
	}
	return fmt.Sprintf("%s:%d: %s", text.Escape(d.File), d.Line, text.Escape(d.Text))
}

// A CompileError reports that a compiler rejected a source.
type CompileError struct {
	First  Diagnostic
	Output string // of the compiler, from First on

	note        string // follows First in the message
	isLinkError bool   // every line compiled
	isFinal     bool   // every other standard would fail too
}

func (e *CompileError) Error() string { return e.First.String() + e.note }

// FormatExcerpt returns the start of e.Output, as plain text.
func (e *CompileError) FormatExcerpt() []byte {
	const maxLines = 20
	return *new(text.Buffer).WriteExcerpt(text.SplitLines([]byte(e.Output), maxLines+1), maxLines)
}

// isAfter reports whether e is at a later source position or build stage than otherErr. If so,
// e is more likely to come from the standard that the source was written for.
func (e *CompileError) isAfter(otherErr *CompileError) bool {
	if e.isLinkError || otherErr.isLinkError {
		return !otherErr.isLinkError
	}
	return cmp.Or(e.First.Line-otherErr.First.Line, e.First.column-otherErr.First.column) > 0
}

// isAtSamePosition reports whether e and otherErr, which may be nil, have the same known line and column.
func (e *CompileError) isAtSamePosition(otherErr *CompileError) bool {
	return otherErr != nil && (e.First.Line > 0 || e.isLinkError) && !e.isAfter(otherErr) && !otherErr.isAfter(e)
}

func (s *Source) newFinalError(lineNumber int, reason string) *CompileError {
	diagnostic := Diagnostic{File: s.Name, Line: lineNumber, Text: reason}
	return &CompileError{First: diagnostic, Output: diagnostic.String(), isFinal: true}
}

// parseCompileError finds the first error in a compiler's output. An error in a header,
// or below a traceback, is attributed to the last source location that precedes it in output.
func (s *Source) parseCompileError(output string) *CompileError {
	l := s.language
	firstLine, _, _ := strings.Cut(strings.TrimSpace(output), "\n")
	e := &CompileError{First: Diagnostic{File: s.Name, Text: strings.TrimSpace(firstLine)}}
	startOffset := 0
	if span := regexp.MustCompile(l.errorPattern).FindStringIndex(output); span != nil {
		e.First.Text = findSubmatch(l.errorPattern, output)
		startOffset = span[0]
		if spans := s.compileLocationPattern().FindAllStringIndex(output[:span[1]], -1); spans != nil {
			startOffset = spans[len(spans)-1][0]
			e.First = s.locateDiagnostic(e.First.Text, output[startOffset:])
		}
	}
	e.Output = output[strings.LastIndexByte(output[:min(startOffset+1, len(output))], '\n')+1:]
	if l.rewriteError != nil {
		l.rewriteError(s, e)
	}
	e.Output = strings.NewReplacer(s.getBuildPath(), s.Name, projectDir+"/", "").Replace(e.Output)
	return e
}

// diagnoseNonASCIIChar rewrites e if its line has a character such as a full-width semicolon. Compilers
// lex that as part of an identifier, so one that ends the previous statement is reported on the next line.
func (s *Source) diagnoseNonASCIIChar(e *CompileError) *CompileError {
	const charPattern = `([^\x00-\x7F\pL\pM\pN])`
	lines := bytes.SplitAfter(s.language.extractCode(s.Code), []byte("\n"))
	if e.First.File != s.Name || e.First.Line < 1 || e.First.Line > len(lines) {
		return e
	}
	code := bytes.Join(lines[:e.First.Line], nil)
	pattern := charPattern + `.*\n?\z|(?m:^)[ \t]*(?:[^#\s].*)?` + charPattern + `\s*\n.*\n?\z`
	span := regexp.MustCompile(pattern).FindSubmatchIndex(code)
	if span == nil {
		return e
	}
	offset := max(span[2], span[4])
	charName := "a character"
	if c, _ := utf8.DecodeRune(code[offset:]); c != utf8.RuneError { // as in GBK
		charName = fmt.Sprintf("%#U", c)
	}
	e.First.Line = computeLineNumber(code, offset)
	e.First.Text = charName + " is full-width or otherwise not ASCII; type it again with the English input method"
	return e
}

// findSubmatch returns the groups of the first match of pattern in s, concatenated, or "".
func findSubmatch(pattern, s string) string {
	match := regexp.MustCompile(pattern).FindStringSubmatch(s)
	if match == nil {
		return ""
	}
	return strings.Join(match[1:], "")
}

func matchesPattern(pattern, s string) bool { return regexp.MustCompile(pattern).MatchString(s) }

// parseFrames returns "path:line", with forward slashes, for each match of pattern, whose groups are those two.
func parseFrames(pattern, trace string) []string {
	var frames []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(trace, -1) {
		frames = append(frames, strings.ReplaceAll(match[1], `\`, "/")+":"+match[2])
	}
	return frames
}

// DescribeCrash returns the uncaught error in stderr, with its line in the user's code, or "".
// A command may be in any language, so every language is tried.
func (p *Program) DescribeCrash(stderr []byte) string {
	trace := strings.ReplaceAll(string(stderr), "\r", "")
	var message string
	var frames []string
	for _, l := range languages {
		if l.parseCrash != nil && message == "" {
			message, frames = l.parseCrash(trace)
		}
	}
	switch {
	case message == "" || p.Source == nil && len(frames) == 0:
		return ""
	case p.Source == nil:
		return Diagnostic{File: frames[0], Text: message}.String()
	}
	return p.Source.locateDiagnostic(message, strings.Join(frames, "\n")).String()
}

// DescribeStartFailure returns the reason if result shows that this machine cannot start p, or else "".
func (p *Program) DescribeStartFailure(result process.Result) string {
	if p.Source == nil || result.ExitError == "" {
		return ""
	}
	stderr := strings.ReplaceAll(string(result.Stderr), "\r", "")
	reason := findSubmatch(p.Source.language.startFailurePattern, result.ExitError+"\n"+stderr)
	if reason == "" {
		return ""
	}
	return Diagnostic{File: p.Source.Name, Text: "cannot start on this machine: " + reason}.String()
}

// ReportsThreadCrash reports whether stderr shows an uncaught error in a thread, after which the exit status may be 0.
func ReportsThreadCrash(stderr []byte) bool {
	return bytes.Contains(stderr, []byte("Exception in thread"))
}
