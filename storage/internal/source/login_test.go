package source

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// TestEarthdataLogin follows the redirects of a data host, its login, and the bucket that has the bytes.
func TestEarthdataLogin(t *testing.T) {
	var logins atomic.Int32
	var data string
	files := serve(t, func(w http.ResponseWriter, r *http.Request) {
		reply(w, http.StatusOK, "sent:"+r.Header.Get("Authorization")+r.Header.Get("Cookie"))
	})
	login := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "ada" || password != secret+" #1" || r.Header.Get("Cookie") != "" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		logins.Add(1)
		http.Redirect(w, r, data+"/back?state="+r.FormValue("state"), http.StatusFound)
	})
	data = serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch _, _, basic := r.BasicAuth(); {
		case basic:
			t.Error("the password went to the data's host")
		case r.URL.Path == "/back":
			http.SetCookie(w, &http.Cookie{Name: "session", Value: secret, Path: "/"})
			http.Redirect(w, r, r.FormValue("state"), http.StatusFound)
		case r.Header.Get("Cookie") == "session="+secret, r.Header.Get("Authorization") == "Bearer "+secret:
			http.Redirect(w, r, files+r.URL.Path, http.StatusSeeOther)
		default:
			http.Redirect(w, r, login+"/authorize?state="+r.URL.Path, http.StatusFound)
		}
	})
	isolate(t, nil)
	wantError(t, readError(t, resolve(t, data+"/a.nc", Options{}).File), fault.ErrPermission, login, ".netrc")
	wantContent(t, resolve(t, data+"/a.nc", Options{Token: secret}).File, "sent:")

	isolate(t, map[string][]byte{".netrc": fmt.Appendf(nil, "# Earthdata\r\nmacdef init\nmachine x\n\nmachine %s\r\n login ada password \"%s #1\"\ndefault login any password any\n",
		strings.TrimPrefix(login, "http://"), secret)})
	wantError(t, readError(t, resolve(t, data+"/a.nc", Options{Anonymous: true}).File), fault.ErrPermission)
	resolver := newResolver(t, Config{})
	for _, name := range []string{"/a.nc", "/b.nc"} {
		wantContent(t, resolveWith(t, resolver, data+name, Options{}).File, "sent:")
	}
	if logins.Load() != 1 {
		t.Errorf("%d logins", logins.Load())
	}
}

func TestEarthdataTokenIsForNASAAlone(t *testing.T) {
	for address, want := range map[string]bool{
		"https://data.lpdaac.earthdatacloud.nasa.gov/a": true, "http://urs.earthdata.nasa.gov": false, "https://urs.earthdata.nasa.gov.example": false,
	} {
		parsed, err := url.Parse(address)
		if check(t, err); isEarthdata(parsed) != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}
