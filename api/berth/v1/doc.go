// Package berthv1 is Berth's API: the messages, which are also its domain
// types, and the gRPC and REST bindings. The proto files are the source; run
// "make generate" after changing one.
package berthv1
