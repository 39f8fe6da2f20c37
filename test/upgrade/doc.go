// Package upgrade shows that what earlier releases stored opens whole in this
// one. Each directory of testdata has a release's database, which `make fixture` dumped.
package upgrade
