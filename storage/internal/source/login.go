package source

import (
	"cmp"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/ravelsql/ravel/internal/base/text"
)

// login is the transport of a web server that may redirect to a login and back, as NASA's Earthdata does.
// It gives each hop the secrets of that hop's own host, so none can travel with a redirect.
type login struct {
	client *client
	home   *url.URL
	token  string // for home
	netrc  func() map[string]*url.Userinfo
}

func newLogin(c *client, home *url.URL, token string) *login {
	return &login{c, home, token, sync.OnceValue(readNetrc)}
}

func (l *login) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	jar := l.client.jarOf(request.URL.Host)
	if request.URL.Scheme == "https" || l.home.Scheme == "http" { // a redirect does not put a secret in the clear
		l.authorise(request)
		for _, cookie := range jar.Cookies(request.URL) {
			request.AddCookie(cookie)
		}
	}
	response, err := l.client.transport.RoundTrip(request)
	if err == nil {
		jar.SetCookies(request.URL, response.Cookies())
	}
	return response, err
}

func (l *login) authorise(request *http.Request) {
	to := request.URL
	user := cmp.Or(l.netrc()[strings.ToLower(to.Host)], l.netrc()[strings.ToLower(to.Hostname())])
	switch {
	case l.token != "" && to.Scheme == l.home.Scheme && to.Host == l.home.Host:
		request.Header.Set("Authorization", "Bearer "+l.token)
	case request.Header.Get("Authorization") != "", to.Query().Has("X-Amz-Signature"): // S3 refuses two ways of signing
	case user != nil:
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	case isEarthdata(to) && os.Getenv("EARTHDATA_TOKEN") != "":
		request.Header.Set("Authorization", "Bearer "+os.Getenv("EARTHDATA_TOKEN"))
	}
}

func isEarthdata(to *url.URL) bool {
	domains := []string{".earthdata.nasa.gov", ".earthdatacloud.nasa.gov", ".eosdis.nasa.gov"}
	return to.Scheme == "https" && slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix(to.Hostname(), domain) })
}

// jarOf returns one host's cookies. In a jar that hosts shared, they would reach other ports and subdomains.
func (c *client) jarOf(host string) *cookiejar.Jar {
	jar, found := c.jars.Load(host)
	if !found {
		empty, _ := cookiejar.New(nil) // which never fails
		jar, _ = c.jars.LoadOrStore(host, empty)
	}
	return jar.(*cookiejar.Jar)
}

// readNetrc takes a file that cannot be read for an empty one, as curl does.
func readNetrc() map[string]*url.Userinfo {
	file, err := os.ReadFile(cmp.Or(os.Getenv("NETRC"), inHome(".netrc")))
	if err != nil && runtime.GOOS == "windows" {
		file, _ = os.ReadFile(inHome("_netrc"))
	}
	return parseNetrc(text.Document(string(file)))
}

// parseNetrc returns the first login of each machine. It leaves out "default", which any host could ask for.
func parseNetrc(file string) map[string]*url.Userinfo {
	logins := map[string]*url.Userinfo{}
	var machine, user, password, key string
	finish := func() {
		if machine != "" && user != "" && logins[machine] == nil {
			logins[machine] = url.UserPassword(user, password)
		}
		machine, user, password = "", "", ""
	}
	for line := range strings.Lines(file) {
		if key == "macdef" && strings.TrimSpace(line) == "" {
			key = ""
		}
		for word, rest := netrcWord(line); word != "" && key != "macdef" && (key != "" || word[0] != '#'); word, rest = netrcWord(rest) {
			value := strings.TrimPrefix(word, `"`)
			switch key {
			case "":
				if word == "machine" || word == "default" {
					finish()
				}
				if word != "default" {
					key = word
				}
				continue
			case "machine":
				machine = strings.ToLower(value)
			case "login":
				user = value
			case "password":
				password = value
			}
			key = ""
		}
	}
	finish()
	return logins
}

// netrcWord cuts the next word off a line. One in quotes keeps its first, so that only the line's end is "".
func netrcWord(line string) (word, rest string) {
	if line = strings.TrimSpace(line); !strings.HasPrefix(line, `"`) {
		end := strings.IndexAny(line+" ", " \t")
		return line[:end], line[end:]
	}
	letters, i := []byte{'"'}, 1
	for ; i < len(line) && line[i] != '"'; i++ {
		if line[i] == '\\' && i+1 < len(line) {
			i++
		}
		letters = append(letters, line[i])
	}
	return string(letters), line[min(i+1, len(line)):]
}
