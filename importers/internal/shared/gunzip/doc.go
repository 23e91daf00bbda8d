// Package gunzip inflates small files with libdeflate, which is much faster than a
// streaming reader. It does so only under the build tag libdeflate, so that no importer of
// the module needs that library.
package gunzip
