//go:build !unix

package pipe

import (
	"os"

	"github.com/ravelsql/ravel/internal/base/fault"
)

func mapFile(*os.File) ([]byte, error) {
	return nil, fault.New(fault.ErrUnsupported, "memory is not shared on this system; send cells as payloads")
}

func unmap([]byte) {}
