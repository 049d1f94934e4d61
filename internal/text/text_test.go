package text

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func TestEscapeQuotesUnsafeStrings(t *testing.T) {
	for s, expected := range map[string]string{
		"a b.in":  "a b.in",
		"样例.in":   "样例.in",
		"\x1b[2J": `"\x1b[2J"`,
		"a\nb":    `"a\nb"`,
		"\xff":    `"\xff"`,
		"\u202Ex": `"\u202ex"`,
	} {
		if actual := Escape(s); actual != expected {
			t.Errorf("actual %s, expected %s", actual, expected)
		}
	}
}

func TestNewFileErrorOmitsRawPath(t *testing.T) {
	_, openErr := os.Open("no\x1bfile")
	for _, cause := range []error{openErr, os.Rename("no\x1bfile", "other")} {
		actual := NewFileError("no\x1bfile", "use", cause).Error()
		if !strings.HasPrefix(actual, `"no\x1bfile": cannot use: `) || strings.Contains(actual, "\x1b") {
			t.Errorf("actual %q, expected the quoted file name only", actual)
		}
	}
}

func TestBufferAppendMethods(t *testing.T) {
	var b Buffer
	b.WriteCount(1, "case").Byte(' ').Bytes([]byte("of ")).Str(FormatCount(0, "file")).Int(-CountDigits(1000))
	copy(b.Extend(2), "!!")
	b.Printf("%q", 'x')
	if expected := "1 case of 0 files-4!!'x'"; string(b) != expected {
		t.Errorf("actual %s, expected %s", b, expected)
	}
}

// A failingWriter accepts two writes and then returns errDiskFull.
type failingWriter struct{ writeCount, byteCount int }

var errDiskFull = errors.New("disk full")

func (w *failingWriter) Write(p []byte) (int, error) {
	w.writeCount++
	if w.writeCount > 2 {
		return 0, errDiskFull
	}
	w.byteCount += len(p)
	return len(p), nil
}

func TestOutputBufferIsBounded(t *testing.T) {
	var writer failingWriter
	out := Output{Writer: &writer}
	for range 10 * flushThreshold / 1024 {
		out.Extend(1024)
		out.FlushIfFull()
	}
	if out.Flush() != errDiskFull || out.Err() != errDiskFull || writer != (failingWriter{3, 2 * flushThreshold}) {
		t.Errorf("error %v, writer %+v; expected errDiskFull, 3 writes and %d bytes",
			out.Err(), writer, 2*flushThreshold)
	}
	if cap(out.Buffer) > 2*flushThreshold {
		t.Errorf("buffer capacity %d, expected at most %d", cap(out.Buffer), 2*flushThreshold)
	}
}

func TestExcerptEscapesAndTruncates(t *testing.T) {
	lines := SplitLines([]byte("a\tb\r\n\x1b\n"+strings.Repeat("x", 500)+"\nlast"), -1)
	expected := "a    b\n\"\\x1b\"\n" + strings.Repeat("x", 400) + " ...\n...\n"
	if actual := string(*new(Buffer).WriteExcerpt(lines, 3)); actual != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}
