package source

import (
	"path"
	"strings"
)

// Beside returns the file that has the location's name with another extension, such as ".dbf".
func (l Location) Beside(extension string) File {
	renamed := func(name string) string { return strings.TrimSuffix(name, path.Ext(name)) + extension }
	switch s := l.Store.(type) {
	case *localStore:
		return (&localStore{s.anchor, renamed(s.dir), s.pool}).File("")
	case *subStore:
		return s.Store.File(renamed(s.folder))
	case *remoteStore:
		if web, ok := s.service.(*webServer); ok {
			other := *web
			other.base = renamed(web.base)
			return (&remoteStore{site: &site{client: s.client, service: &other, forbiddenIsAbsent: s.forbiddenIsAbsent}}).File("")
		}
		return (&remoteStore{s.site, renamed(s.root)}).File("")
	default:
		return failedFile{renamed(l.Name), notFound(renamed(l.Name))}
	}
}
