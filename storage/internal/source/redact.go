package source

import "strings"

// Redact returns a location without the parts of a URL that can hold a secret:
// the user and password, and the query string. A path is returned as it is.
func Redact(location string) string {
	scheme, rest := splitScheme(location)
	if scheme == "" || scheme == "file" {
		return location
	}
	rest = withoutUser(rest)
	if query := queryStart(scheme, rest); query >= 0 {
		rest = rest[:query]
	}
	return scheme + "://" + rest
}

// withoutUser drops "user:password@", even if the password has an unescaped slash.
func withoutUser(rest string) string {
	authority := rest
	if slash := strings.IndexAny(rest, "/?#"); slash >= 0 {
		authority = rest[:slash]
	}
	host := strings.LastIndexByte(authority, '@') + 1
	if _, port, ok := strings.Cut(authority[host:], ":"); ok && authority[host] != '[' && strings.Trim(port, "0123456789") != "" {
		host = strings.LastIndexByte(rest, '@') + 1
	}
	return rest[host:]
}

// queryStart finds the query string. In a bucket, a question mark is a wildcard
// unless a parameter follows it in the same element.
func queryStart(scheme, rest string) int {
	if isWeb(scheme) {
		return strings.IndexByte(rest, '?')
	}
	for i := range len(rest) {
		if rest[i] == '?' {
			if next := strings.IndexAny(rest[i+1:], "=/?"); next > 0 && rest[i+1+next] == '=' {
				return i
			}
		}
	}
	return -1
}
