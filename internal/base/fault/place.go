package fault

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// excerptReach is how many characters of a long line are shown on each side of the caret.
const excerptReach = 45

// Place returns the line and column of an offset in some SQL, and that line with a caret below it.
func Place(sql string, offset int) (line, column int, excerpt string) {
	start := strings.LastIndexByte(sql[:offset], '\n') + 1
	line, column = strings.Count(sql[:start], "\n")+1, utf8.RuneCountInString(sql[start:offset])+1
	text, _, _ := strings.Cut(sql[start:], "\n")
	shown, at := []rune(HideSecrets(text)), column-1
	for i, r := range shown {
		if r < ' ' {
			shown[i] = ' '
		}
	}
	if len(shown) > at+excerptReach && len(shown) > 2*excerptReach {
		shown = append(shown[:at+excerptReach], '…')
	}
	if extra := len(shown) - 2*excerptReach - 1; extra > 0 {
		shown, at = shown[extra:], at-extra
		shown[0] = '…'
	}
	return line, column, "  " + strings.TrimRight(string(shown), " ") + "\n  " + strings.Repeat(" ", at) + "^"
}

// HideSecrets stars out the passwords and query strings of URLs, character for character.
func HideSecrets(line string) string {
	urls, secrets := regexp.MustCompile(`://[^'"\s]*`), regexp.MustCompile(`[^/]*@|\?.*`)
	return urls.ReplaceAllStringFunc(line, func(url string) string {
		return secrets.ReplaceAllStringFunc(url, func(secret string) string { return strings.Repeat("*", utf8.RuneCountInString(secret)) })
	})
}
