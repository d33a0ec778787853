// Package archives tests, through SQL, sets of files and the conventions that tie variables together.
package archives
