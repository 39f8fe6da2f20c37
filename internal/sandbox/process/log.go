package process

import (
	"bytes"
	"os"
)

// describeLog returns the lines that follow a failure: the end of the log,
// which usually holds the cause, and its path.
func describeLog(path string) string {
	description := "\n  log: " + path
	if line := lastLine(path); line != "" {
		description = "\n  last log line: " + line + description
	}
	return description
}

// lastLine returns the last line of a file, or nothing if it cannot be read.
func lastLine(path string) string {
	const maxLength = 1000

	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return ""
	}
	tail := make([]byte, min(info.Size(), maxLength))
	if _, err := f.ReadAt(tail, info.Size()-int64(len(tail))); err != nil {
		return ""
	}
	tail = bytes.TrimSpace(tail)
	return string(bytes.TrimSpace(tail[bytes.LastIndexByte(tail, '\n')+1:]))
}
