package grade

// This file reads the files of one entry of a class. A zip is never extracted to disk, and no link is followed.

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/bzip2"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"knightpath/internal/fswalk"
	"knightpath/internal/judge/process"
	"knightpath/internal/judge/toolchain"
	"knightpath/internal/text"
)

// A fileCollection holds the files of a submission, with paths relative to its root.
type fileCollection struct {
	files           []process.File // sources and headers
	unreadableFiles []string       // files that could be the solution, each with the reason
	otherFileCount  int
	totalSize       process.Bytes // of files and nested zips
}

// A member is a file of a submission, on the disk or in a zip.
type member struct {
	path     string // with forward slashes
	isRoot   bool   // the submission consists of this file
	zipDepth int
	open     func() (io.ReadCloser, error)
}

var (
	errArchive           = errors.New("unpack it")
	errUnsupportedSource = errors.New("not a supported source")
	errIrregularFile     = errors.New("a link or other irregular file")
)

// IsZip reports whether fileName is that of a zip.
func IsZip(fileName string) bool { return strings.EqualFold(filepath.Ext(fileName), ".zip") }

// collectFiles reads the file or directory root, which may itself be a link.
func collectFiles(ctx context.Context, root string) (*fileCollection, error) {
	paths, err := fswalk.ListFiles(ctx, root, fswalk.SkipLinks)
	var members []member
	for _, diskPath := range paths {
		name := cmp.Or(strings.TrimPrefix(diskPath[len(root):], string(filepath.Separator)), filepath.Base(root))
		members = append(members, newDiskMember(filepath.ToSlash(name), diskPath, diskPath == root))
	}
	c := new(fileCollection)
	return c, cmp.Or(err, c.addMembers(ctx, members))
}

func newDiskMember(name, diskPath string, isRoot bool) member {
	return member{path: name, isRoot: isRoot, open: func() (io.ReadCloser, error) {
		info, err := os.Lstat(diskPath)
		if err == nil && !info.Mode().IsRegular() && !(isRoot && fswalk.IsRegularFile(diskPath)) {
			return nil, errIrregularFile
		}
		return os.Open(diskPath)
	}}
}

func (c *fileCollection) addMembers(ctx context.Context, members []member) error {
	for _, m := range removeGeneratedFiles(members) {
		err := c.addMember(ctx, m)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case c.totalSize > toolchain.MaxSourceSize:
			return fmt.Errorf("the sources and nested zips exceed the limit of %v", toolchain.MaxSourceSize)
		case err != nil:
			c.unreadableFiles = append(c.unreadableFiles, fmt.Sprintf("%s (%v)", text.Escape(m.path), err))
		}
	}
	return nil
}

// addMember returns an error if m could be the solution, and cannot be read.
func (c *fileCollection) addMember(ctx context.Context, m member) error {
	switch {
	case IsZip(m.path):
		return c.addZip(ctx, m)
	case !toolchain.IsProjectFile(m.path):
		c.otherFileCount++
		return checkFileType(m)
	}
	data, err := c.readMember(m)
	if err == nil {
		c.files = append(c.files, process.File{Path: m.path, Data: data})
	}
	return err
}

// readMember counts the size of m against MaxSourceSize, regardless of the size in the zip header.
func (c *fileCollection) readMember(m member) ([]byte, error) {
	data, err := m.readPrefix(toolchain.MaxSourceSize - c.totalSize + 1)
	c.totalSize += process.Bytes(len(data))
	return data, err
}

func (m member) readPrefix(limit process.Bytes) ([]byte, error) {
	reader, err := m.open()
	if err != nil {
		return nil, text.UnwrapPathError(err)
	}
	defer reader.Close()
	return io.ReadAll(io.LimitReader(reader, int64(limit)))
}

// checkFileType returns an error if m, which is neither a source nor a zip, could contain a solution.
func checkFileType(m member) error {
	const (
		archivePattern = `\.(rar|7z|tar|t?gz|t?bz2?|t?xz|zst|zipx)$`
		sourcePattern  = `\.(ipynb|pas|pp|dpr|rs|m?js|ts|kt|cs|vb|rb|php|swift|scala|hs|lua|pl|dart|jl|zig|nim|ml|` +
			`f90|pyw|cp|cppm|cu|groovy|clj)$|` +
			`\.(c|cc|cpp|cxx|py|java|go)\.(txt|text|bak|old|orig|rtf|docx?|pdf|md|html)$`
		codePattern = `#include|\bmain\s*\(.*\)\s*[{:t]|\binput\(|sys\.stdin`
	)
	name := strings.ToLower(path.Base(m.path))
	switch {
	case regexp.MustCompile(archivePattern).MatchString(name):
		return errArchive
	case regexp.MustCompile(sourcePattern).MatchString(name):
		return errUnsupportedSource
	case path.Ext(name) != ".txt" && path.Ext(name) != "":
		return nil
	}
	prefix, _ := m.readPrefix(32 << 10)
	if !bytes.Contains(prefix, []byte{0}) && regexp.MustCompile(codePattern).Match(prefix) {
		return errUnsupportedSource
	}
	return nil
}

func removeGeneratedFiles(members []member) []member {
	isVirtualEnv := make(map[string]bool)
	for _, m := range members {
		if path.Base(m.path) == "pyvenv.cfg" {
			isVirtualEnv[path.Dir(m.path)] = true
		}
	}
	toolDirs := strings.Fields("CMakeFiles _deps site-packages node_modules")
	virtualEnvDirs := strings.Fields("bin Scripts lib Lib lib64 include Include share")
	return slices.DeleteFunc(members, func(m member) bool {
		for dir := path.Dir(m.path); dir != "."; dir = path.Dir(dir) {
			name := path.Base(dir)
			if slices.Contains(toolDirs, name) || isVirtualEnv[path.Dir(dir)] && slices.Contains(virtualEnvDirs, name) {
				return true
			}
		}
		return false
	})
}

// addZip adds the members of zipMember recursively, up to maxZipDepth levels.
func (c *fileCollection) addZip(ctx context.Context, zipMember member) error {
	const maxZipDepth = 2
	if zipMember.zipDepth == maxZipDepth {
		return errArchive
	}
	reader, err := zipMember.open()
	if err != nil {
		return text.UnwrapPathError(err)
	}
	defer reader.Close()
	archive, err := c.openZip(zipMember, reader)
	if err != nil {
		return fmt.Errorf("the zip is damaged: %w", err)
	}
	const bzip2Method = 12
	archive.RegisterDecompressor(bzip2Method, func(r io.Reader) io.ReadCloser {
		return io.NopCloser(bzip2.NewReader(r))
	})
	prefix := zipMember.path
	if zipMember.isRoot {
		prefix = "" // the zip's name identifies the student, and is not part of member paths
	}
	var members []member
	for _, file := range archive.File {
		// Cleaning below a root removes "..". A backslash separates even where it is half of a GBK character.
		name := path.Clean("/" + strings.ReplaceAll(decodeZipName(file), `\`, "/"))[1:]
		isHidden := func(element string) bool {
			return fswalk.IsHidden(element) && !(element == path.Ext(element) && toolchain.IsSource(element))
		}
		if name == "" || file.Mode().IsDir() || slices.ContainsFunc(strings.Split(name, "/"), isHidden) {
			continue
		}
		open := func() (io.ReadCloser, error) { return openZipFile(file) }
		members = append(members, member{path: path.Join(prefix, name), zipDepth: zipMember.zipDepth + 1, open: open})
	}
	return c.addMembers(ctx, members)
}

// openZip reads a zip on the disk in place, and a nested one into memory.
func (c *fileCollection) openZip(m member, reader io.Reader) (*zip.Reader, error) {
	if file, isOnDisk := reader.(*os.File); isOnDisk {
		size, _ := file.Seek(0, io.SeekEnd)
		return zip.NewReader(file, size)
	}
	data, err := c.readMember(m)
	if err != nil {
		return nil, err
	}
	return zip.NewReader(bytes.NewReader(data), int64(len(data)))
}

func openZipFile(file *zip.File) (io.ReadCloser, error) {
	const encryptedFlag = 0x1
	switch {
	case file.Flags&encryptedFlag != 0:
		return nil, errors.New("the zip is encrypted; unpack it")
	case !file.Mode().IsRegular():
		return nil, errIrregularFile
	}
	return file.Open()
}

// decodeZipName prefers Info-ZIP's Unicode path field: a version byte, the CRC-32 of file.Name, and the name in UTF-8.
func decodeZipName(file *zip.File) string {
	const unicodePathTag = 0x7075
	prefix := binary.LittleEndian.AppendUint32([]byte{1}, crc32.ChecksumIEEE([]byte(file.Name)))
	for extraData := file.Extra; len(extraData) >= 4; {
		endOffset := min(4+int(binary.LittleEndian.Uint16(extraData[2:])), len(extraData))
		name, hasValidChecksum := bytes.CutPrefix(extraData[4:endOffset], prefix)
		if binary.LittleEndian.Uint16(extraData) == unicodePathTag && hasValidChecksum && len(name) > 0 {
			return string(name)
		}
		extraData = extraData[endOffset:]
	}
	return file.Name
}
