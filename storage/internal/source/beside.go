package source

import (
	"path"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// Beside returns the file that has the location's name with another extension, such as ".dbf".
func (l Location) Beside(extension string) File { return beside(l.Store, extension) }

func beside(store Store, extension string) File {
	renamed := func(name string) string { return strings.TrimSuffix(name, path.Ext(name)) + extension }
	switch s := store.(type) {
	case *place:
		return s.watched(beside(s.Store, extension))
	case *localStore:
		return (&localStore{s.anchor, renamed(s.dir), s.pool}).File("")
	case *subStore:
		return s.Store.File(renamed(s.folder))
	case *remoteStore:
		if web, ok := s.service.(*webServer); ok {
			other := *web
			other.base = renamed(web.base)
			return (&remoteStore{site: &site{client: s.client, service: &other, transport: s.transport, forbiddenIsAbsent: s.forbiddenIsAbsent}}).File("")
		}
		return (&remoteStore{s.site, renamed(s.root)}).File("")
	default:
		return failedFile{store.Name(), fault.New(fault.ErrUnsupported, "the files beside %s cannot be reached", store.Name())}
	}
}
