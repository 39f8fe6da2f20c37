// Package compat holds each public interface to the baseline of the last
// release. `make check-compat` runs it, and docs/compatibility.md explains it.
package compat
