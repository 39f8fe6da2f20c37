// Package usage holds what Berth meters to what a test has seen of the pods itself, and times the query.
package usage
