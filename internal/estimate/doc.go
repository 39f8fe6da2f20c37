// Package estimate says whether a deployment's pods would fit a cluster, and
// what pods cost. It calls nothing: package cluster reads what it judges by.
package estimate
