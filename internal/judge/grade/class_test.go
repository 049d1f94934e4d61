package grade

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"knightpath/internal/testutil"
)

const (
	firstProgram  = "int main() { return 0; }\n"
	secondProgram = "int main() { return 1; }\n"
)

// encodeZip returns a zip of alternating names and contents.
// A name that contains "secret" is flagged as encrypted, and one that contains "link" as a symbolic link.
func encodeZip(files ...string) string {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for i := 0; i < len(files); i += 2 {
		header := &zip.FileHeader{Name: files[i], Method: zip.Deflate}
		if strings.Contains(files[i], "secret") {
			header.Flags = 1
		}
		if strings.Contains(files[i], "link") {
			header.SetMode(fs.ModeSymlink)
		}
		file, _ := w.CreateHeader(header)
		file.Write([]byte(files[i+1]))
	}
	w.Close()
	return data.String()
}

// writeTree returns a new directory with alternating names and contents.
func writeTree(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		testutil.WriteFile(t, dir, files[i], files[i+1])
	}
	return dir
}

func listClass(t *testing.T, dir string) []Submission {
	class, err := ListClass(t.Context(), dir, func(path string) bool { return filepath.Base(path) == "marks.csv" })
	if err != nil {
		t.Fatal(err)
	}
	return class
}

// describeEntry returns the candidates and the unreadable files of the entry at path, or the error.
func describeEntry(t *testing.T, path string) string {
	c, err := collectFiles(t.Context(), path)
	if err != nil {
		return err.Error()
	}
	var paths []string
	for _, source := range c.listCandidates() {
		paths = append(paths, source.Path)
	}
	return fmt.Sprint(paths, c.unreadableFiles)
}

func TestListClassSkipsOnlyBuildArtifacts(t *testing.T) {
	dir := writeTree(t, "10.cpp", firstProgram, "10.exe", "", "10", "\x00main() {", "10.rar", "", "10.ipynb", "",
		"2 ann/src/a.cpp", firstProgram, "3.pas", "", "4.cpp.txt", "", "5/.keep", "",
		"Thumbs.db", "", ".git/x.cpp", "", "marks.csv", "")
	var names []string
	for _, sub := range listClass(t, dir) {
		names = append(names, sub.Name)
	}
	const expected = "2 ann|3.pas|4.cpp.txt|5|10.cpp|10.ipynb|10.rar"
	if actual := strings.Join(names, "|"); actual != expected {
		t.Errorf("names = %s, expected %s", actual, expected)
	}
}

func TestListCandidates(t *testing.T) {
	const a, b = firstProgram, secondProgram
	largeCode := strings.Repeat(" ", 9<<20)
	for expected, files := range map[string][]string{
		"[src/b.cpp] []": {"src/b.cpp", a, "CMakeCache.txt", "", "CMakeFiles/id.cpp", b},
		"[a.py] []":      {"a.py", "input()", "pyvenv.cfg", "", "bin/x.py", "input(1)", "lib/x.zip", ""},
		"[b.py] []": {"b.py", "import m\nm.run()", "m.py",
			"N = 9\ndef run():\n    '''\nf()'''\n    n = input()"},
		"[p/p.cpp] []":             {"p/p.cpp", a, "p/pch.cpp", "// main()", "scrap.cpp", "q.pop();"},
		"[src/Main.java] []":       {"src/Main.java", "void main (", "src/module-info.java", "module m {}"},
		"[c (1).cpp] []":           {"c (1).cpp", a, "c.cpp", strings.ReplaceAll(a, "\n", "\r\n"), "old/c.cpp", a},
		"[a.cpp old/a.cpp] []":     {"a.cpp", a, "old/a.cpp", b, "old/.a.cpp", "main();"},
		"[v1/a.cpp v2/a.cpp] []":   {"v1/a.cpp", a, "v1/a.h", "1", "v2/a.cpp", a, "v2/a.h", "2"},
		"[d.c] []":                 {"d.c", a, "in.txt", "1 2\nra\n", "report.docx", "x", "d.c.o", "", "Makefile", ""},
		"[] [code.txt (not a":      {"code.txt", "#include <stdio.h>"},
		"[] [a.cpp.txt (not a":     {"a.cpp.txt", ""},
		"[] [final.7z (unpack it)": {"final.7z", ""},
		"[] []":                    {"env/pyvenv.cfg", "", "env/lib/x.py", "input()"},

		"[w.zip/e.cpp] []":             {"w.zip", encodeZip("./e.cpp", a, "pch.cpp", "", "__MACOSX/e.cpp", b)},
		"[w.zip/\xd7.c w.zip/\xd8.c]":  {"w.zip", encodeZip("\xd7.c", a, "\xd8.c", b)},
		"[w.zip/\xd7/f.cpp] []":        {"w.zip", encodeZip("\xd7\\f.cpp", a, "\xd7\\.history\\f.cpp", b)},
		"[w.zip/\xb9/.cpp] []":         {"w.zip", encodeZip("\xb9\\.cpp", a)},
		"[w.zip/up.cpp] []":            {"w.zip", encodeZip("../../up.cpp", a)},
		"[w.zip/v.zip/a.cpp] []":       {"w.zip", encodeZip("v.zip", encodeZip("a.cpp", a))},
		"u.zip (unpack it)":            {"w.zip", encodeZip("v.zip", encodeZip("u.zip", encodeZip("a.cpp", a)))},
		"[] [w.zip (the zip is damag":  {"w.zip", encodeZip("a.cpp", a)[:50]},
		"secret.cpp (the zip is encry": {"w.zip", encodeZip("secret.cpp", a)},
		"[] [w.zip/link.cpp (a link":   {"w.zip", encodeZip("link.cpp", "../b.cpp")},

		"limit of 16 MB": {"w.zip", encodeZip("a.cpp", largeCode, "v.zip", encodeZip("b.cpp", largeCode))},
	} {
		testutil.AssertPhrases(t, describeEntry(t, writeTree(t, files...)), expected)
		if files[0] != "w.zip" {
			zipPath := filepath.Join(writeTree(t, "ann.zip", encodeZip(files...)), "ann.zip")
			testutil.AssertPhrases(t, describeEntry(t, zipPath), expected)
		}
	}
}

func TestDecodeZipNameValidatesUnicodePathChecksum(t *testing.T) {
	const name = "\xd7\xf7.c"
	for checksum, expected := range map[uint32]string{crc32.ChecksumIEEE([]byte(name)): "作.c", 1: name} {
		extra := binary.LittleEndian.AppendUint32([]byte("UT\x01\x00x"+"up\x0a\x00\x01"), checksum)
		if actual := decodeZipName(&zip.File{Name: name, Extra: append(extra, "作.c"...)}); actual != expected {
			t.Errorf("name = %q, expected %q", actual, expected)
		}
	}
}

func TestLinksAreFollowedOnlyAtTopLevel(t *testing.T) {
	dir := writeTree(t, "ann/a.cpp", firstProgram, "bob.cpp", secondProgram)
	for link, target := range map[string]string{
		"ann/up": "..", "ann/b.cpp": "../bob.cpp", "cat": "ann", "dan.cpp": "bob.cpp",
	} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip(err)
		}
	}
	if _, err := os.Readlink(filepath.Join(dir, "cat")); err != nil {
		t.Skip(err) // Wine reports success, and creates nothing
	}
	for entry, expected := range map[string]string{
		"ann": "[a.cpp] [b.cpp (a link", "cat": "[a.cpp] [b.cpp (a link", "dan.cpp": "[dan.cpp] []",
	} {
		testutil.AssertPhrases(t, describeEntry(t, filepath.Join(dir, entry)), expected)
	}
}

func TestListingStopsWhenCanceled(t *testing.T) {
	dir := writeTree(t, "ann/a.cpp", firstProgram)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, listErr := ListClass(ctx, dir, nil)
	_, readErr := collectFiles(ctx, dir)
	if !errors.Is(listErr, context.Canceled) || !errors.Is(readErr, context.Canceled) {
		t.Errorf("errors = %v and %v, expected cancellation", listErr, readErr)
	}
}

func TestDescribeNestedClass(t *testing.T) {
	for expected, files := range map[string][]string{
		"hw counts as one student":     {"hw/ann.cpp", firstProgram, "hw/bob.cpp", secondProgram, "list.txt", ""},
		"hw.zip counts as one student": {"hw.zip", encodeZip("ann.cpp", firstProgram, "bob.cpp", firstProgram)},
		"!note":                        {"ann/a.cpp", firstProgram},
	} {
		testutil.AssertPhrases(t, DescribeNestedClass(t.Context(), listClass(t, writeTree(t, files...))), expected)
	}
}

// The standard library has no bzip2 compressor, so the zip is a constant. It contains a.c.
func TestReadZipCompressedWithBzip2(t *testing.T) {
	data, _ := base64.StdEncoding.DecodeString(`
UEsDBC4AAAAMAAAAIQDu7ZG6LwAAAAgAAAADAAAAYS5jQlpoOTFBWSZTWXKZy6wAAAIRgABgICMACiAAIZDCEMCHjVkvi7kinChI
OUzl1gBQSwECLgMuAAAADAAAACEA7u2Rui8AAAAIAAAAAwAAAAAAAAAAAAAAgAEAAAAAYS5jUEsFBgAAAAABAAEAMQAAAFAAAAAA
AA==`)
	testutil.AssertPhrases(t, describeEntry(t, writeTree(t, "w.zip", string(data))), "[w.zip/a.c] []")
}
